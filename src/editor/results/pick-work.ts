import * as vscode from 'vscode';
import { when } from '../../panel/dates';
import type { Board } from '../../panel/board';
import { rowOf } from '../../panel/rows';
import { matching } from '../../panel/search';
import type { Searchable } from '../../panel/search';
import { plain } from '../ui';

export type Candidate = Searchable & { board: Board };
type Item = vscode.QuickPickItem & { candidate: Candidate };

function itemOf(candidate: Candidate & { excerpt?: string }): Item {
  const row = rowOf(candidate.board, candidate.subject);
  const [title, name] = 'kind' in row ? [row.title, row.kind] : [row.description, row.name];
  return {
    candidate,
    label: plain(title),
    description: `${name}, ${when(row.createdAt)}`,
    detail: plain(candidate.excerpt ?? row.state),
  };
}

/** Lists every candidate. With `many`, Enter with nothing ticked means the row that is highlighted. */
export function pickWork(candidates: Candidate[], title: string, many = false): Promise<Candidate[]> {
  const picker = Object.assign(vscode.window.createQuickPick<Item>(), {
    title,
    placeholder: many ? 'Type to filter' : 'Search prompts, answers and files',
    matchOnDescription: true,
    canSelectMany: many,
    items: candidates.map(itemOf),
  });
  // The editor's own filter sees only what an item shows, but it keeps ticks, which replacing the items would drop.
  if (!many) {
    picker.onDidChangeValue((query) => {
      picker.items = matching(candidates, query).map((each) => ({ ...itemOf(each), alwaysShow: true }));
    });
  }
  return new Promise<Candidate[]>((resolve) => {
    picker.onDidHide(() => resolve([]));
    picker.onDidAccept(() => {
      const chosen = picker.selectedItems.length > 0 ? picker.selectedItems : picker.activeItems;
      if (chosen.length > 0) resolve(chosen.map(({ candidate }) => candidate));
    });
    picker.show();
  }).finally(() => picker.dispose());
}
