import { count } from '../../contract/wording';
import { toFolderPath } from '../../git/core/paths';
import { taskOutcome } from '../../review/outcome';
import { typedScope } from '../../scope/typed';
import type { Engine } from '../../tasks/engine';
import { endingOf, hasEnded, holdsScope, isMergeable } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import { mayGainScope, scopeToOffer } from '../actions/compose';
import type { Board } from '../board';
import { shownFindings } from '../findings';
import { exportTools, offer, onTask, primary } from '../offers';
import type { Offer } from '../protocol/actions';
import type { Note } from '../protocol/overview';
import type { ChangedFile, TaskPage, Turn } from '../protocol/pages';
import { taskRow } from '../rows';
import { ENDINGS, endingSituation } from '../situation/ending';
import { blockerOf, heldBy, holdersOf } from '../situation/ways-on';
import { earlierIn } from '../thread';
import { unframed } from '../unframed';

export function changedFilesOf({ id, place, result }: TaskRecord): ChangedFile[] {
  return (result?.changes ?? []).map((each) => ({
    ...each,
    task: id,
    path: toFolderPath(place.prefix, each.path),
  }));
}

/** Merging a result also writes those of the open tasks that it builds on. */
export function filesToLand(engine: Engine, tasks: TaskRecord[]): ChangedFile[] {
  const earlier = engine.tasks.withPredecessors(tasks.filter(isMergeable).flatMap(({ after }) => after));
  return [...new Set([...earlier.filter(isMergeable), ...tasks])].flatMap(changedFilesOf);
}

function relativesOf(engine: Engine, task: TaskRecord): TaskPage['relatives'] {
  const tasks = (relation: string, ids: (string | undefined)[]): TaskPage['relatives'] =>
    ids
      .flatMap((id) => engine.tasks.find(id ?? '') ?? [])
      .map(({ id, name }) => ({ relation, name, page: { kind: 'task', id } }));
  const group = engine.groups.find(task.group ?? '');
  const children = engine.tasks.list().filter((each) => each.parent === task.id);
  return [
    ...(group
      ? [{ relation: 'Part of', name: group.title, page: { kind: 'group' as const, id: group.id } }]
      : []),
    ...(task.contest
      ? [
          {
            relation: 'One of',
            name: 'several attempts',
            page: { kind: 'rivals' as const, id: task.contest },
          },
        ]
      : []),
    ...(task.peer
      ? [{ relation: 'A reply of', name: task.agent, page: { kind: 'peer' as const, id: task.peer.id } }]
      : []),
    ...tasks('Started by', [task.parent]),
    ...tasks('Comes after', task.after),
    ...tasks(
      'Started',
      children.map(({ id }) => id),
    ),
  ];
}

function outcomeOf(engine: Engine, task: TaskRecord, comments: number): Note | undefined {
  const { id, disposition } = task;
  const ending = endingOf(task);
  if (!ending) return undefined;
  if (comments > 0 && disposition === 'open') {
    const offers = [primary('Send as a Follow-up', onTask('sendComments', id))];
    return { tone: 'asking', text: `${count(comments, 'comment')} on its changes`, offers };
  }
  if (ending.status === 'completed' && disposition === 'open') return undefined;
  return endingSituation(engine, task, ending);
}

function whyNoFollowUp(engine: Engine, task: TaskRecord): string | undefined {
  if (!hasEnded(task)) return undefined;
  if (task.disposition === 'superseded') return 'It was continued under another name.';
  const blocker = blockerOf(engine, task);
  if (blocker) return `It cannot run until ${blocker.name} has.`;
  const holders = holdersOf(engine, task);
  return holders.length > 0 ? heldBy(holders) : undefined;
}

function toolsFor(task: TaskRecord): Offer[] {
  const { id } = task;
  const worktree = [
    offer('Open Worktree in a Terminal', onTask('openWorktreeTerminal', id), { icon: 'terminal' }),
    offer('Open Worktree in a Window', onTask('openWorktreeWindow', id), { icon: 'empty-window' }),
  ];
  const stop = offer('Stop', { kind: 'stop', id }, { icon: 'debug-stop' });
  return [
    ...(holdsScope(task) && (hasEnded(task) || task.worktree) ? worktree : []),
    ...(hasEnded(task) ? exportTools(id) : [stop]),
  ];
}

function turnOf(task: TaskRecord): Turn {
  const { report } = endingOf(task) ?? {};
  return {
    id: task.id,
    name: task.name,
    prompt: unframed(task.request.prompt),
    report: report && {
      summary: report.summary,
      confidence: report.confidence,
      recommendations: report.recommendations,
      gaps: report.gaps,
    },
    findings: shownFindings(taskOutcome(task)),
  };
}

/** A follow-up merely keeps its agent, so the reason lies with the turn in which that agent came in. */
function whyItsAgent(thread: TaskRecord[], agent: string): string | undefined {
  const reason = thread.flatMap((turn) => turn.delegations).find(({ to }) => to === agent)?.reason;
  if (!reason || thread.at(-1)?.notices.some((notice) => notice.includes(reason))) return undefined;
  return reason.startsWith(`${agent}: `) ? reason.slice(agent.length + 2) : reason;
}

/** A reviewer's part of the change is in its prompt, so no tool records it. */
function givenTo(engine: Engine, { id, group }: TaskRecord): string[] {
  const review = engine.groups.find(group ?? '');
  return (review?.kind === 'review' && review.parts.find(({ task }) => task === id)?.files) || [];
}

export async function taskPage(
  { engine, outlooks }: Board,
  task: TaskRecord,
  comments: number,
): Promise<TaskPage> {
  const { activity } = endingOf(task) ?? {};
  const earlier = await earlierIn(engine, task);
  return {
    ...turnOf(task),
    kind: 'task',
    row: taskRow(engine, task, outlooks),
    earlier: earlier.map((turn) => ({
      ...turnOf(turn),
      ending: ENDINGS[endingOf(turn)?.status ?? 'completed'].state,
    })),
    why: whyItsAgent([...earlier, task], task.agent),
    model: task.model,
    relatives: relativesOf(engine, task),
    notices: task.notices,
    outcome: outcomeOf(engine, task, comments),
    activity: activity && {
      ...activity,
      given: givenTo(engine, earlier[0] ?? task),
      ran: activity.ran.map(
        ({ command, exitCode }) => `${command} (${exitCode === null ? 'stopped' : `exit ${exitCode}`})`,
      ),
    },
    files: hasEnded(task) ? filesToLand(engine, [task]) : [],
    tools: toolsFor(task),
    mayGainScope: hasEnded(task) && mayGainScope(engine, task),
    offeredScope: typedScope(await scopeToOffer(engine, task)),
    noFollowUp: whyNoFollowUp(engine, task),
  };
}
