import * as vscode from 'vscode';
import { count, listed } from '../../contract/wording';
import { previewDraft } from '../../panel/actions/compose';
import type { Preview } from '../../panel/protocol/overview';
import type { Engine } from '../../tasks/engine';
import { plain, showError } from '../ui';

export interface ScopeChoice {
  /** As typed. Empty for a read-only task. */
  scope: string;
  after: string[];
}

type Item = vscode.QuickPickItem & { choice?: ScopeChoice };

const READ_ONLY: Item = {
  label: '$(eye) Read-only',
  detail: 'The agent reads and reports, and changes no file. To allow edits, type paths or globs.',
  choice: { scope: '', after: [] },
};

function itemsFor({ scope, files, problem, collisions, narrowed, why }: Preview): Item[] {
  if (problem) return [{ label: `$(error) ${plain(scope)}`, detail: plain(problem) }, READ_ONLY];
  if (!scope) return [READ_ONLY];
  const [first] = collisions;
  if (!first) {
    const matching = files === 0 ? 'no file yet' : count(files, 'file');
    const hint = files === 0 && scope.includes(' ') && why ? why : 'The agent may change only these.';
    const choice = { scope, after: [] };
    return [
      { label: `$(edit) Edit ${plain(scope)}`, description: matching, detail: plain(hint), choice },
      READ_ONLY,
    ];
  }
  const holders = listed(collisions.map(({ name }) => name));
  const after = {
    label: `$(arrow-right) Edit ${plain(scope)} after ${holders}`,
    detail: plain(`${first.name} holds ${first.example}. This task waits, and starts from that result.`),
    choice: { scope, after: collisions.map(({ id }) => id) },
  };
  if (!narrowed) return [after, READ_ONLY];
  const narrow = {
    label: `$(fold) Narrow to ${plain(narrowed)}`,
    detail: 'Starts now, with the part that no task holds.',
    choice: { scope: narrowed, after: [] },
  };
  return [after, narrow, READ_ONLY];
}

/** Shows, at each keystroke, what the scope matches and whom it collides with. */
export function pickScope(
  engine: Engine,
  prompt: string,
  proposed: Preview,
): Promise<ScopeChoice | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  const offer = (preview: Preview): Item[] => {
    const items = itemsFor(preview).map((item) => ({ ...item, alwaysShow: true }));
    picker.items = items;
    picker.activeItems = items.slice(0, 1);
    return items;
  };
  let shown = proposed.scope;
  const refresh = async (scope: string): Promise<Item[]> => {
    const preview = await previewDraft(engine, { prompt, scope, after: [] });
    if (scope !== picker.value) return [];
    shown = scope;
    return offer(preview);
  };
  Object.assign(picker, {
    title: 'Delegate Task: what may it change?',
    placeholder: 'Paths or globs, apart by commas, such as src/auth, test/*.ts',
    step: 2,
    totalSteps: 3,
    ignoreFocusOut: true,
    value: proposed.scope,
  });
  offer(proposed);

  return new Promise<ScopeChoice | undefined>((resolve) => {
    picker.onDidChangeValue((scope) => void refresh(scope).catch(showError));
    picker.onDidHide(() => resolve(undefined));
    picker.onDidAccept(async () => {
      // Enter can outrun the list. What was typed counts then, unless it needs a decision.
      const outrun = shown !== picker.value;
      const [item] = outrun ? await refresh(picker.value) : [...picker.selectedItems, ...picker.activeItems];
      if (item?.choice && !(outrun && item.choice.after.length > 0)) resolve(item.choice);
    });
    picker.show();
  }).finally(() => picker.dispose());
}
