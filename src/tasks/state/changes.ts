import type { JournalEvent } from './events';
import type { Ledger } from './ledger';

/** What a view should read again. `gate` is anything that bears on verdicts or merging. */
export type Change =
  { kind: 'task' | 'live' | 'group' | 'peer'; id: string } | { kind: 'questions' | 'gate' };

export function changesOf(ledger: Ledger, event: JournalEvent): Change[] {
  switch (event.type) {
    case 'verified':
    case 'landing-started':
    case 'landing-ended':
    case 'journal-mended':
    case 'history-expired':
      return [{ kind: 'gate' }];
    case 'usage-counted':
      return [{ kind: 'live', id: event.id }];
    case 'group-saved':
      return [{ kind: 'group', id: event.group.id }];
    case 'finding-dismissed': {
      const { source } = event.dismissal;
      return [{ kind: ledger.find(source) ? 'task' : 'group', id: source }];
    }
    case 'peer-messaged':
      return [{ kind: 'peer', id: event.peer }];
    default: {
      const task = 'task' in event ? event.task : ledger.find(event.id);
      if (!task) return [];
      const change: Change = { kind: 'task', id: task.id };
      return task.peer ? [change, { kind: 'peer', id: task.peer.id }] : [change];
    }
  }
}
