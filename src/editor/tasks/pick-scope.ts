import * as vscode from 'vscode';
import { count, listed } from '../../contract/wording';
import { previewDraft } from '../../panel/actions/compose';
import type { Preview } from '../../panel/protocol/overview';
import type { Engine } from '../../tasks/engine';
import type { Steps } from '../steps';
import { plain, showError } from '../ui';

export interface ScopeChoice {
  /** As typed. Empty for a task that only reads, or that proposes its own. */
  scope: string;
  after: string[];
  proposeScope?: boolean;
}

type Item = vscode.QuickPickItem & { choice?: ScopeChoice };

const READ_ONLY: Item = {
  label: '$(eye) Read-only',
  detail: 'The agent reads and reports, and changes no file. To allow edits, type paths or globs.',
  choice: { scope: '', after: [] },
};

const PROPOSE: Item = {
  label: '$(lightbulb) Let the agent propose',
  detail: 'It reads first, and then asks you once for the files that it needs.',
  choice: { scope: '', after: [], proposeScope: true },
};

/** The ways to go on with what is typed. */
function itemsFor(typed: string, { scope, files, problem, collisions, narrowed, why }: Preview): Item[] {
  if (problem) return [{ label: `$(error) ${plain(typed)}`, detail: plain(problem) }];
  if (!scope) return [];
  const [first] = collisions;
  if (!first) {
    const matching = files === 0 ? 'no file yet' : count(files, 'file');
    const hint = files === 0 && scope.includes(' ') && why ? why : 'The agent may change only these.';
    const choice = { scope, after: [] };
    return [{ label: `$(edit) Edit ${plain(scope)}`, description: matching, detail: plain(hint), choice }];
  }
  const holders = listed(collisions.map(({ name }) => name));
  const after = {
    label: `$(arrow-right) Edit ${plain(scope)} after ${holders}`,
    detail: plain(`${first.name} holds ${first.example}. This task waits, and starts from that result.`),
    choice: { scope, after: collisions.map(({ id }) => id) },
  };
  if (!narrowed) return [after];
  const narrow = {
    label: `$(fold) Narrow to ${plain(narrowed)}`,
    detail: 'Starts now, with the part that no task holds.',
    choice: { scope: narrowed, after: [] },
  };
  return [after, narrow];
}

/**
 * Shows, at each keystroke, what the scope matches and whom it collides with. With nothing `proposed`, the
 * request wants a change and does not say where, so the agent's own proposal comes first.
 */
export function pickScope(
  steps: Steps,
  engine: Engine,
  prompt: string,
  { proposed, command }: { proposed?: Preview; command: string },
): Promise<ScopeChoice> {
  const picker = vscode.window.createQuickPick<Item>();
  let shown = '';
  const unscoped = proposed ? [READ_ONLY, PROPOSE] : [PROPOSE, READ_ONLY];
  const always = engine.settings().codingPolicy === 'isolated' ? unscoped : [READ_ONLY];
  const offer = (typed: string, preview?: Preview): Item[] => {
    const items = [...(preview ? itemsFor(typed, preview) : []), ...always].map((item) => ({
      ...item,
      alwaysShow: true,
    }));
    shown = typed;
    picker.items = items;
    picker.activeItems = items.slice(0, 1);
    return items;
  };
  const refresh = async (scope: string): Promise<Item[]> => {
    const preview = await previewDraft(engine, { prompt, scope, after: [] });
    return scope === picker.value ? offer(scope, preview) : [];
  };
  picker.placeholder = 'Paths or globs, apart by commas, such as src/auth, test/*.ts';
  picker.value = proposed?.scope ?? '';
  offer(picker.value, proposed);
  picker.onDidChangeValue((scope) => void refresh(scope).catch(showError));

  return steps.show(picker, `${command}: what may it change? (2/3)`, async () => {
    // Enter can outrun the list. What was typed counts then, unless it needs a decision.
    const outrun = shown !== picker.value;
    const [item] = outrun ? await refresh(picker.value) : [...picker.selectedItems, ...picker.activeItems];
    return outrun && item?.choice?.after.length ? undefined : item?.choice;
  });
}
