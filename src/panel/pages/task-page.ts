import { LIMITS } from '../../contract/limits';
import { count } from '../../contract/wording';
import { toFolderPath } from '../../git/core/paths';
import { taskOutcome } from '../../review/outcome';
import type { Engine } from '../../tasks/engine';
import { endingOf, hasChanges, hasEnded, holdsScope } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import { shownFindings } from '../findings';
import { offer, onTask, primary, showing } from '../offers';
import type { Offer } from '../protocol/actions';
import type { Note } from '../protocol/overview';
import type { ChangedFile, TaskPage } from '../protocol/pages';
import { taskRow } from '../rows';
import { ENDINGS } from '../task-state';

export function changedFilesOf({ id, place, result }: TaskRecord): ChangedFile[] {
  return (result?.changes ?? []).map((each) => ({
    ...each,
    task: id,
    path: toFolderPath(place.prefix, each.path),
  }));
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

/** An edit that timed out is never offered again unchanged. */
function waysOn(task: TaskRecord): Offer[] {
  const { id } = task;
  const { status, cause } = endingOf(task) ?? {};
  if (cause === 'timeout' && task.scope.length > 0) {
    return [primary('Split It', { kind: 'split', id }), offer('Do It Myself', { kind: 'takeOver', id })];
  }
  const blamesModel = cause === 'quota' || cause === 'no-model' || cause === 'refused' || cause === 'child';
  return [
    primary(status === 'failed' ? 'Try Again' : 'Resume', { kind: 'resume', id }),
    ...(blamesModel ? [offer('Change Model', onTask('changeModel', id))] : []),
    ...(status === 'interrupted' && !holdsScope(task) ? [offer('Dismiss', { kind: 'discard', id })] : []),
  ];
}

export function mergedNote(engine: Engine, id: string): Note {
  const offers = engine.gate.lastMerge()?.tasks.includes(id)
    ? [offer('Undo Merge', { kind: 'undoMerge' })]
    : [];
  return { tone: 'merged', text: 'Merged into your files', offers };
}

function outcomeOf(engine: Engine, task: TaskRecord, comments: number): Note | undefined {
  const { id, disposition } = task;
  const ending = endingOf(task);
  if (!ending) return undefined;
  if (comments > 0 && disposition === 'open') {
    const offers = [primary('Send as a Follow-up', onTask('sendComments', id))];
    return { tone: 'asking', text: `${count(comments, 'comment')} on its changes`, offers };
  }
  if (disposition === 'merged') return mergedNote(engine, id);
  if (disposition === 'superseded') {
    const next = engine.tasks.latest(id) ?? task;
    return {
      tone: 'muted',
      text: `Continued as ${next.name}`,
      offers: [primary('Show It', showing('task', next.id))],
    };
  }
  if (disposition === 'discarded') {
    const disabled = task.expired ? 'Its result has expired.' : undefined;
    const detail = hasChanges(task) ? `A result can be restored for ${LIMITS.restoreDays} days.` : undefined;
    return {
      tone: 'muted',
      text: 'Discarded',
      detail,
      offers: [offer('Restore', { kind: 'restore', id }, { disabled })],
    };
  }
  if (ending.status === 'completed') return undefined;
  const { tone, state } = ENDINGS[ending.status];
  const detail = ending.error === ending.report?.summary ? undefined : ending.error;
  return { tone, text: state, detail, offers: task.parent || task.peer ? [] : waysOn(task) };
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

export function taskPage(engine: Engine, task: TaskRecord, comments: number): TaskPage {
  const { report, activity } = endingOf(task) ?? {};
  const continued = task.disposition === 'superseded' ? 'It was continued under another name.' : undefined;
  return {
    kind: 'task',
    row: taskRow(engine, task),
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
    files: hasEnded(task) ? changedFilesOf(task) : [],
    tools: toolsFor(task),
    noFollowUp: hasEnded(task) ? continued : 'Follow up once it has finished.',
  };
}
