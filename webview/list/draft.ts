import { label } from '../../src/contract/wording';
import type { Link, TaskRow } from '../../src/panel/protocol/overview';
import { recall, remember, useRemembered } from '../memory';
import { onDidAct } from '../store';

export interface Draft {
  prompt: string;
  agent: string;
  model: string;
  /** Both follow the proposal until the user chooses. */
  access?: 'read' | 'edit' | 'propose';
  scope?: string;
  after: Link[];
  allowExternal: boolean;
  /** When the newest task that was known at the last edit had been started. */
  knownUntil?: number;
}

const KEY = 'composer';
const BLANK: Draft = { prompt: '', agent: '', model: '', after: [], allowExternal: false };

const current = (): Draft => recall(KEY, BLANK);
const forget = (): void => remember(KEY, { ...BLANK, model: current().model });

// A refusal's remedy, such as Run After It, sends the draft as well as the composer's own button does.
onDidAct((action) => {
  const sends = action.kind === 'delegate' || action.kind === 'compete';
  if (sends && action.prompt === current().prompt) forget();
});

let justLoaded = true;

/** The editor saves a view's state only now and then, so a reload can bring back a draft that was sent since. */
function wasSent({ prompt, knownUntil = Infinity }: Draft, rows: TaskRow[]): boolean {
  const opening = label(prompt.trim().split('\n', 1)[0] ?? '');
  return rows.some((row) => row.createdAt > knownUntil && row.description.startsWith(opening));
}

export function useDraft(rows: TaskRow[]): [Draft, (fields: Partial<Draft>) => void] {
  if (justLoaded && wasSent(current(), rows)) forget();
  justLoaded = false;
  const [draft, setDraft] = useRemembered(KEY, BLANK);
  const change = (fields: Partial<Draft>): void => {
    // An emptied prompt starts a new draft, which should not inherit a scope.
    if (fields.prompt === '') forget();
    const knownUntil = rows.reduce((newest, row) => Math.max(newest, row.createdAt), 0);
    setDraft({ ...current(), ...fields, knownUntil });
  };
  return [draft, change];
}
