import type { Action, EditorAction, Offer } from './protocol/actions';

type WindowCommand = Extract<EditorAction, { kind: 'windowCommand' }>['command'];
type TaskCommand = Extract<EditorAction, { kind: 'taskCommand' }>['command'];

export function offer(label: string, action: Action, more: Partial<Offer> = {}): Offer {
  return { label, action, ...more };
}

export function primary(label: string, action: Action, more: Partial<Offer> = {}): Offer {
  return offer(label, action, { primary: true, ...more });
}

export function inWindow(command: WindowCommand): Action {
  return { kind: 'windowCommand', command };
}

export function onTask(command: TaskCommand, id: string): Action {
  return { kind: 'taskCommand', command, id };
}

export function showing(kind: 'task' | 'group' | 'peer' | 'rivals', id: string): Action {
  return { kind: 'show', page: { kind, id } };
}

/** For the bar of a task's, a review's or a plan's page. */
export function exportTools(id: string): Offer[] {
  return [
    offer('Copy as Markdown', { kind: 'export', id, copy: true }, { icon: 'copy' }),
    offer('Export as Markdown', { kind: 'export', id }, { icon: 'markdown' }),
  ];
}

export function showTask({ id, name }: { id: string; name: string }): Offer {
  return offer(`Show ${name}`, showing('task', id));
}

export function restoring(label: string, { id, expired }: { id: string; expired?: boolean }): Offer {
  return offer(label, { kind: 'restore', id }, { disabled: expired ? 'Its result has expired.' : undefined });
}
