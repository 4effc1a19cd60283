import * as vscode from 'vscode';
import type { Group } from '../../contract/group';
import { onTask, showing } from '../../panel/offers';
import type { Action } from '../../panel/protocol/actions';
import { hasChanges, hasEnded, holdsScope, isMergeable, statusOf } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import type { DiffComments } from '../results/diff-comments';
import { versionOf } from '../results/result-files';
import { command } from '../ui';
import type { Choice, Palette } from './palette';

const NO_RESULT = 'No result is waiting to be merged.';
const NO_TASK = 'Nothing has been delegated yet.';
const canGoOn = (task: TaskRecord): boolean => hasEnded(task) && !task.successor && !task.peer;

async function askFollowUp(id: string, given: unknown): Promise<Action | undefined> {
  const question = { title: 'Follow Up', prompt: 'What should the agent do next?', ignoreFocusOut: true };
  const prompt = typeof given === 'string' ? given : await vscode.window.showInputBox(question);
  return prompt?.trim() ? { kind: 'followUp', id, prompt } : undefined;
}

type OnOne = Choice & { action(id: string, more: unknown): Action | Promise<Action | undefined> };

const ON_ONE: Record<string, OnOne> = {
  stop: {
    title: 'Stop a Task',
    none: 'No task is running.',
    fits: (task) => !hasEnded(task),
    action: (id) => ({ kind: 'stop', id }),
  },
  followUp: { title: 'Follow Up', none: 'No task has finished yet.', fits: canGoOn, action: askFollowUp },
  resume: {
    title: 'Resume a Task',
    none: 'No task was cut short.',
    fits: (task) => canGoOn(task) && task.disposition === 'open' && statusOf(task) !== 'completed',
    action: (id) => ({ kind: 'resume', id }),
  },
  discard: {
    title: 'Discard a Result',
    none: NO_RESULT,
    fits: holdsScope,
    action: (id) => ({ kind: 'discard', id }),
  },
  restore: {
    title: 'Restore a Discarded Result',
    none: 'There is no discarded result to restore.',
    fits: (task) => task.disposition === 'discarded' && hasChanges(task) && !task.expired,
    action: (id) => ({ kind: 'restore', id }),
  },
  openChanges: {
    title: "Open a Task's Changes",
    none: 'No task has changed a file.',
    fits: (task) => hasChanges(task) && !task.expired,
    action: (id) => ({ kind: 'openChanges', ids: [id] }),
  },
  exportMessages: {
    title: 'Export Delegation Messages',
    none: NO_TASK,
    fits: () => true,
    action: (id) => onTask('exportMessages', id),
  },
};

const ON_MANY: Record<string, { title: string; action(ids: string[]): Action }> = {
  verify: { title: 'Verify', action: (ids) => ({ kind: 'verify', ids }) },
  merge: { title: 'Verify and Merge', action: (ids) => ({ kind: 'verifyAndMerge', ids }) },
};

type OnAny = { title: string; action(subject: TaskRecord | Group): Action };

/** These take a plan or a review as well as a task. */
const ON_ANY: Record<string, OnAny> = {
  findTask: {
    title: 'Find a Task',
    action: (subject) => showing('kind' in subject ? 'group' : 'task', subject.id),
  },
  exportMarkdown: { title: 'Export as Markdown', action: ({ id }) => ({ kind: 'export', id }) },
};

export function registerTaskCommands(palette: Palette, comments: DiffComments): vscode.Disposable {
  const onOne = (named: unknown, more: unknown, how: OnOne): Promise<void> =>
    palette.choose(named, how).then(async (chosen) => {
      const action = chosen && (await how.action(chosen.ids[0], more));
      if (action) await palette.act(chosen.engine, action);
    });
  const sending: OnOne = {
    title: 'Send Comments to the Agent',
    none: "There are no comments to send. Add them in a result's diff.",
    fits: ({ id }) => comments.count(id) > 0,
    action: (id) => onTask('sendComments', id),
  };
  return vscode.Disposable.from(
    ...Object.entries(ON_ONE).map(([name, how]) =>
      command(`deputy.${name}`, (named: unknown, more: unknown) => onOne(named, more, how)),
    ),
    ...Object.entries(ON_MANY).map(([name, { title, action }]) =>
      command(`deputy.${name}`, async (named: unknown) => {
        const chosen = await palette.choose(
          named,
          { title, none: NO_RESULT, fits: isMergeable },
          { many: true },
        );
        if (!chosen) return;
        await palette.panel.show(chosen.engine.folder, { kind: 'merge', ids: chosen.ids });
        await palette.act(chosen.engine, action(chosen.ids));
      }),
    ),
    ...Object.entries(ON_ANY).map(([name, { title, action }]) =>
      command(`deputy.${name}`, async () => {
        const [chosen] = await palette.pick({ title, none: NO_TASK, fits: () => true, groups: true });
        if (chosen) await palette.act(chosen.board.engine, action(chosen.subject));
      }),
    ),
    command('deputy.addComment', (reply: vscode.CommentReply) => comments.add(reply)),
    command('deputy.deleteComment', (thread: vscode.CommentThread) => comments.remove(thread)),
    command('deputy.sendComments', (from: unknown) => {
      const { uri } = Object(from) as { uri?: vscode.Uri };
      return onOne(uri ? versionOf(uri)?.task : from, undefined, sending);
    }),
  );
}
