import { perform } from '../../panel/actions/perform';
import { refusal } from '../../panel/actions/refusal';
import type { Boards } from '../../panel/boards';
import type { Desk } from '../../panel/desk';
import type { Action } from '../../panel/protocol/actions';
import { searchables } from '../../panel/search';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import type { TaskRecord } from '../../tasks/state/record';
import type { PanelView } from '../panel/view';
import { pickWork } from '../results/pick-work';
import type { Candidate } from '../results/pick-work';
import { notify } from '../ui';

export interface Choice {
  title: string;
  /** What to say when no task fits. */
  none: string;
  fits(task: TaskRecord, engine: Engine): boolean;
  /** Plans and reviews are listed too. */
  groups?: boolean;
}

export interface Chosen {
  engine: Engine;
  ids: [string, ...string[]];
}

/** Lets a command do what a button in the panel does, with a notification in place of the panel's note. */
export class Palette {
  constructor(
    readonly engines: Engines,
    readonly desk: Desk,
    readonly panel: PanelView,
    private readonly boards: Boards,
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
    const [first, ...others] =
      given.length > 0 ? given : (await this.pick(choice, many)).map(({ subject }) => subject.id);
    if (first === undefined) return undefined;
    const engine = await this.engines.forTasks([first, ...others]);
    const idOf = async (name: string): Promise<string> => (await engine.tasks.resolve(name)).id;
    return { engine, ids: [await idOf(first), ...(await Promise.all(others.map(idOf)))] };
  }

  async pick({ title, none, fits, groups = false }: Choice, many = false): Promise<Candidate[]> {
    const engines = await this.engines.all();
    if (engines.length === 0) await this.engines.open();
    const ofFolder = async (engine: Engine): Promise<Candidate[]> =>
      (await searchables(engine))
        .filter(({ subject }) => ('kind' in subject ? groups : fits(subject, engine)))
        .map((each) => ({ ...each, board: this.boards.of(engine) }));
    const candidates = (await Promise.all(engines.map(ofFolder))).flat();
    if (candidates.length > 0) return pickWork(candidates, title, many && candidates.length > 1);
    notify('info', none);
    return [];
  }
}
