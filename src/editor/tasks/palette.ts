import * as vscode from 'vscode';
import { perform } from '../../panel/actions/perform';
import { refusal } from '../../panel/actions/refusal';
import type { Desk } from '../../panel/desk';
import type { Action } from '../../panel/protocol/actions';
import { taskRow } from '../../panel/rows';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import type { TaskRecord } from '../../tasks/state/record';
import type { PanelView } from '../panel/view';
import { notify, plain } from '../ui';

const MOST_LISTED = 200;

export interface Choice {
  title: string;
  /** What to say when no task fits. */
  none: string;
  fits(task: TaskRecord): boolean;
}

export interface Chosen {
  engine: Engine;
  ids: [string, ...string[]];
}

/** Enter with nothing ticked means the row that is highlighted. */
function pickIds(
  items: (vscode.QuickPickItem & { id: string })[],
  title: string,
  canSelectMany: boolean,
): Promise<string[]> {
  const picker = Object.assign(vscode.window.createQuickPick<(typeof items)[number]>(), {
    title,
    matchOnDetail: true,
    canSelectMany,
    items,
  });
  return new Promise<string[]>((resolve) => {
    picker.onDidHide(() => resolve([]));
    picker.onDidAccept(() => {
      const chosen = picker.selectedItems.length > 0 ? picker.selectedItems : picker.activeItems;
      if (chosen.length > 0) resolve(chosen.map(({ id }) => id));
    });
    picker.show();
  }).finally(() => picker.dispose());
}

/** Lets a command do what a button in the panel does, with a notification in place of the panel's note. */
export class Palette {
  constructor(
    readonly engines: Engines,
    readonly desk: Desk,
    readonly panel: PanelView,
  ) {}

  async act(engine: Engine, action: Action): Promise<void> {
    const { note, page } = await perform(engine, this.desk, action).catch((error: unknown) =>
      refusal(error, action),
    );
    if (page) await this.panel.show(engine.folder, page);
    if (!note) return;
    const level = note.tone === 'bad' ? 'error' : note.tone === 'warning' ? 'warning' : 'info';
    const buttons = (note.offers ?? []).map(
      (offer) => [offer.label, () => this.act(engine, offer.action)] as const,
    );
    notify(
      level,
      [note.text, note.detail ?? [], note.items ?? []].flat().join(' '),
      Object.fromEntries(buttons),
    );
  }

  /** `named` is the command's argument: an id, a name or a list of them. Without it, the user is asked. */
  async choose(named: unknown, choice: Choice, { many = false } = {}): Promise<Chosen | undefined> {
    const given = [named].flat().filter((each) => typeof each === 'string');
    const [first, ...others] = given.length > 0 ? given : await this.ask(choice, many);
    if (first === undefined) return undefined;
    const engine = await this.engines.forTasks([first, ...others]);
    const idOf = async (name: string): Promise<string> => (await engine.tasks.resolve(name)).id;
    return { engine, ids: [await idOf(first), ...(await Promise.all(others.map(idOf)))] };
  }

  private async ask({ title, none, fits }: Choice, many: boolean): Promise<string[]> {
    const engines = await this.engines.all();
    if (engines.length === 0) await this.engines.open();
    await Promise.all(engines.map((engine) => engine.tasks.loadHistory()));
    const items = engines
      .flatMap((engine) =>
        engine.tasks
          .list()
          .filter(fits)
          .map((task) => ({ engine, task })),
      )
      .sort((a, b) => b.task.createdAt - a.task.createdAt)
      .slice(0, MOST_LISTED)
      .map(({ engine, task }) => ({
        id: task.id,
        label: task.name,
        description: plain(taskRow(engine, task).state),
        detail: plain(task.request.description),
      }));
    if (items.length === 0) {
      notify('info', none);
      return [];
    }
    return pickIds(items, title, many && items.length > 1);
  }
}
