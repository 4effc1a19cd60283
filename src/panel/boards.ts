import { Emitter } from '../contract/events';
import type { Subscription } from '../contract/events';
import type { Engine } from '../tasks/engine';
import type { Engines } from '../tasks/engines';
import { Board } from './board';
import type { Tally } from './board';
import type { Desk } from './desk';

/** A board for each folder that Deputy has been used in. */
export class Boards implements Subscription {
  private readonly changed = new Emitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly boards = new Map<Engine, Board>();
  private readonly listening: Subscription[];

  constructor(engines: Engines, desk: Pick<Desk, 'onDidChangeFiles' | 'onDidChangeSetup'>) {
    const reconsider = (): void => this.boards.forEach((board) => board.reconsider());
    this.listening = [
      desk.onDidChangeFiles(reconsider),
      desk.onDidChangeSetup(reconsider),
      engines.onDidOpen((engine) => this.of(engine)),
      engines.onDidClose((engine) => {
        this.boards.get(engine)?.dispose();
        this.boards.delete(engine);
        this.changed.fire();
      }),
    ];
  }

  of(engine: Engine): Board {
    const known = this.boards.get(engine);
    if (known) return known;
    const board = new Board(engine);
    this.boards.set(engine, board);
    board.onDidChange((rows) => rows.length > 0 && this.changed.fire());
    this.changed.fire();
    return board;
  }

  /** Of one folder, or of all. */
  tally(folder?: string): Tally {
    const tallies = [...this.boards.values()]
      .filter(({ engine }) => folder === undefined || engine.folder === folder)
      .map((board) => board.tally());
    const sum = (section: keyof Tally): number => tallies.reduce((total, each) => total + each[section], 0);
    return { 'needs-you': sum('needs-you'), running: sum('running'), ready: sum('ready') };
  }

  dispose(): void {
    for (const each of [...this.listening, ...this.boards.values()]) each.dispose();
  }
}
