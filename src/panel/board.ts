import { isDeepStrictEqual } from 'node:util';
import { Emitter } from '../contract/events';
import type { Subscription } from '../contract/events';
import type { Engine } from '../tasks/engine';
import type { Change as EngineChange } from '../tasks/state/changes';
import { isSettled } from '../tasks/state/record';
import { READING } from './merge/decision';
import { Outlooks } from './merge/outlooks';
import type { Change } from './protocol/messages';
import type { Found, Section } from './protocol/overview';
import { rivalsRow } from './rivals/page';
import { groupRow, peerRow, rowOf, taskRow } from './rows';
import { matching, searchables } from './search';

/** Changes that come this close together reach the panel as one message. */
export const BATCH_MS = 16;
const DONE_AT_ONCE = 100;

export type RowChange = Extract<Change, { kind: 'task' | 'group' }>;
export type Tally = Record<Exclude<Section, 'done'>, number>;

/** One folder's rows, kept up to date at a cost that does not grow with its history. */
export class Board implements Subscription {
  hasOlder = false;
  readonly outlooks: Outlooks;
  private readonly changed = new Emitter<RowChange[]>();
  /** Fires after every batch, also when no row differs. */
  readonly onDidChange = this.changed.event;
  private readonly rows = new Map<string, RowChange>();
  private readonly open = new Map<string, RowChange>();
  private readonly due = { task: new Set<string>(), group: new Set<string>(), peer: new Set<string>() };
  private readonly listening: Subscription[];
  private timer?: NodeJS.Timeout;
  private shown = 0;

  constructor(readonly engine: Engine) {
    this.outlooks = new Outlooks(engine);
    this.listening = [
      this.outlooks,
      engine.onDidChange((change) => this.note(change)),
      this.outlooks.onDidRead(() => this.note({ kind: 'gate' })),
    ];
    this.showMore();
  }

  all(): RowChange[] {
    return [...this.rows.values()];
  }

  /** The user's files or settings have changed, so any open result may stand differently. */
  reconsider(): void {
    this.outlooks.filesChanged();
    this.note({ kind: 'gate' });
  }

  /** A plan or a review is not counted where one of its own tasks already is. */
  tally(): Tally {
    const tally: Tally = { 'needs-you': 0, running: 0, ready: 0 };
    const open = [...this.open.values()];
    for (const { kind, row } of open) {
      const covered =
        kind === 'task'
          ? row.unlisted
          : open.some(
              (each) => each.kind === 'task' && each.row.under === row.id && each.row.section === row.section,
            );
      if (!covered && row.section !== 'done') tally[row.section]++;
    }
    return tally;
  }

  async showOlder(): Promise<void> {
    await this.engine.tasks.loadHistory();
    this.showMore();
  }

  async find(query: string, limit: number): Promise<Found> {
    const all = matching(await searchables(this.engine), query);
    const matches = all
      .slice(0, limit)
      .map(({ subject, excerpt }) => ({ row: rowOf(this, subject), excerpt }));
    return { matches, total: all.length };
  }

  dispose(): void {
    for (const each of this.listening) each.dispose();
    clearTimeout(this.timer);
  }

  private showMore(): void {
    const { engine, due } = this;
    const tasks = engine.tasks.list().sort((a, b) => b.createdAt - a.createdAt);
    const since = tasks[(this.shown += DONE_AT_ONCE)]?.createdAt ?? 0;
    this.hasOlder = since > 0;
    for (const [index, task] of tasks.entries())
      if (index < this.shown || !isSettled(task)) due.task.add(task.id);
    for (const group of engine.groups.list()) {
      const open = group.kind === 'plan' && groupRow(engine, group, this.outlooks).section !== 'done';
      if (open || group.createdAt > since) due.group.add(group.id);
    }
    for (const { id } of engine.peers.list()) due.peer.add(id);
    this.flush();
  }

  private note(change: EngineChange): void {
    const { engine, due } = this;
    if ('id' in change) due[change.kind === 'live' ? 'task' : change.kind].add(change.id);
    // A verdict, a question or another task's fate can change what any open task waits for.
    if (change.kind !== 'live') for (const { id } of engine.tasks.unsettled()) due.task.add(id);
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  private flush(): void {
    const { engine, due, outlooks } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    const tasks = [...due.task].flatMap((id) => engine.tasks.find(id) ?? []);
    const groups = new Set([...due.group, ...tasks.flatMap((task) => task.group ?? [])]);
    const contests = new Set(tasks.flatMap((task) => task.contest ?? []));
    const fresh = [
      ...tasks.map((task): RowChange => ({ kind: 'task', row: taskRow(engine, task, outlooks) })),
      ...[...groups]
        .flatMap((id) => engine.groups.find(id) ?? [])
        .map((group): RowChange => ({ kind: 'group', row: groupRow(engine, group, outlooks) })),
      ...[...contests]
        .flatMap((id) => rivalsRow(this, id) ?? [])
        .map((row): RowChange => ({ kind: 'group', row })),
      ...engine.peers
        .list()
        .filter(({ id }) => due.peer.has(id))
        .map((peer): RowChange => ({ kind: 'group', row: peerRow(peer) })),
    ].filter((change) => this.isNews(change));

    for (const ids of Object.values(due)) ids.clear();
    for (const change of fresh) {
      this.rows.set(change.row.id, change);
      if (change.row.section === 'done') this.open.delete(change.row.id);
      else this.open.set(change.row.id, change);
    }
    this.changed.fire(fresh);
  }

  /** An open row stands while its result is read again, so that it does not jump between sections. */
  private isNews(change: RowChange): boolean {
    const { id, state } = change.row;
    const waits = state.endsWith(READING) && this.open.has(id);
    return !waits && !isDeepStrictEqual(this.rows.get(id), change);
  }
}
