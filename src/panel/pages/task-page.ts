import { count } from '../../contract/wording';
import { toFolderPath } from '../../git/core/paths';
import { taskOutcome } from '../../review/outcome';
import type { Engine } from '../../tasks/engine';
import { endingOf, hasEnded, holdsScope, isMergeable } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import type { Board } from '../board';
import { shownFindings } from '../findings';
import { offer, onTask, primary } from '../offers';
import type { Offer } from '../protocol/actions';
import type { Note } from '../protocol/overview';
import type { ChangedFile, TaskPage } from '../protocol/pages';
import { taskRow } from '../rows';
import { endingSituation } from '../situation/ending';
import { heldBy, holdersOf } from '../situation/ways-on';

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
    ...(task.peer
      ? [{ relation: 'A reply of', name: task.agent, page: { kind: 'peer' as const, id: task.peer.id } }]
      : []),
    ...tasks('Started by', [task.parent]),
    ...tasks('Follows up on', [task.follows]),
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
  if (!hasEnded(task)) return 'Follow up once it has finished.';
  if (task.disposition === 'superseded') return 'It was continued under another name.';
  const holders = holdersOf(engine, task);
  return holders.length > 0 ? heldBy(holders) : undefined;
}

function toolsFor(task: TaskRecord): Offer[] {
  const { id } = task;
  const worktree = [
    offer('Open Worktree in a Terminal', onTask('openWorktreeTerminal', id), { icon: 'terminal' }),
    offer('Open Worktree in a Window', onTask('openWorktreeWindow', id), { icon: 'empty-window' }),
  ];
  const running = [
    offer('Change Model', onTask('changeModel', id), { icon: 'settings' }),
    offer('Stop', { kind: 'stop', id }, { icon: 'debug-stop' }),
  ];
  return [
    ...(holdsScope(task) && (hasEnded(task) || task.worktree) ? worktree : []),
    offer('Export Messages', onTask('exportMessages', id), { icon: 'json' }),
    ...(hasEnded(task) ? [] : running),
  ];
}

export function taskPage({ engine, outlooks }: Board, task: TaskRecord, comments: number): TaskPage {
  const { report, activity } = endingOf(task) ?? {};
  return {
    kind: 'task',
    row: taskRow(engine, task, outlooks),
    prompt: task.request.prompt,
    model: task.model,
    relatives: relativesOf(engine, task),
    notices: task.notices,
    outcome: outcomeOf(engine, task, comments),
    report: report && {
      summary: report.summary,
      confidence: report.confidence,
      recommendations: report.recommendations,
      gaps: report.gaps,
    },
    findings: shownFindings(taskOutcome(task)),
    activity: activity && {
      ...activity,
      ran: activity.ran.map(
        ({ command, exitCode }) => `${command} (${exitCode === null ? 'stopped' : `exit ${exitCode}`})`,
      ),
    },
    files: hasEnded(task) ? filesToLand(engine, [task]) : [],
    tools: toolsFor(task),
    noFollowUp: whyNoFollowUp(engine, task),
  };
}
