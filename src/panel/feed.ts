import { isDeepStrictEqual } from 'node:util';
import type { Subscription } from '../contract/events';
import { listed } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import { BATCH_MS } from './board';
import type { Board, RowChange } from './board';
import { ConversationWatch } from './conversation';
import type { Desk } from './desk';
import { READING } from './merge/decision';
import { mergeStepOf } from './merge/merge-step';
import { offer } from './offers';
import { resultsOn, viewOf } from './pages/page';
import type { Page } from './protocol/actions';
import type { Change, Parts } from './protocol/messages';
import type { SetupView, WindowView } from './protocol/overview';
import { NO_CHECKS, setupOf } from './setup';
import { budgetOf, groupSpending } from './spending';

/** Measuring reads every worktree, so it is done seldom, and never while a task runs. */
const DISK_MS = 60_000;

export interface FeedOutlet {
  window(): WindowView;
  send(changes: Change[]): void;
  failed(error: unknown): void;
}

interface Watched {
  page: Page;
  announced: boolean;
  conversation?: ConversationWatch;
}

/** Tells the panel about one folder: all of it once, and then only what differs. */
export class Feed implements Subscription {
  private readonly engine: Engine;
  private readonly listening: Subscription[];
  private readonly rows = new Map<string, RowChange>();
  private sent: Parts = {};
  private watched: Watched;
  private setup?: SetupView;
  private disk = { bytes: 0, at: 0 };
  private setups = 0;
  private timer?: NodeJS.Timeout;
  private sending: Promise<void> = Promise.resolve();
  private disposed = false;

  constructor(
    readonly board: Board,
    private readonly desk: Desk,
    private readonly outlet: FeedOutlet,
    page: Page,
  ) {
    const engine = (this.engine = board.engine);
    this.watched = this.watching(page);
    this.listening = [
      board.onDidChange((rows) => this.flush(rows)),
      engine.onDidStream((event) => {
        const { conversation } = this.watched;
        if (event.task !== conversation?.task) return;
        conversation.heard(event);
        this.schedule();
      }),
      engine.onDidAdvanceElsewhere(({ task, entries }) => {
        const { conversation } = this.watched;
        if (task !== conversation?.task) return;
        conversation.grewTo(entries);
        this.schedule();
      }),
      engine.traffic.onDidChange(() => this.schedule()),
      engine.catalog.onDidChange(() => this.readSetup()),
      desk.onDidChangeSetup(() => this.readSetup()),
      // A page's findings follow the code.
      desk.onDidChangeFiles(() => this.sent.page && 'findings' in this.sent.page && this.schedule()),
    ];
    this.readSetup();
    this.flush(board.all());
  }

  watch(page: Page): void {
    this.watched = this.watching(page);
    this.flush();
  }

  schedule(): void {
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  measureDisk(): void {
    this.disk.at = Date.now();
    this.engine.upkeep.diskUse().then((bytes) => {
      this.disk.bytes = bytes;
      this.schedule();
    }, this.outlet.failed);
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
    for (const each of this.listening) each.dispose();
  }

  private watching(page: Page): Watched {
    this.board.outlooks.reread(resultsOn(this.engine, page), { thoroughly: true });
    const conversation = page.kind === 'task' ? new ConversationWatch(this.engine, page.id) : undefined;
    return { page, conversation, announced: false };
  }

  private readSetup(): void {
    const reading = ++this.setups;
    setupOf(this.engine).then((setup) => {
      if (reading === this.setups) this.setup = { ...setup, revision: reading };
      this.schedule();
    }, this.outlet.failed);
  }

  private flush(rows: RowChange[] = []): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const change of rows) this.rows.set(change.row.id, change);
    this.sending = this.sending
      .then(() => (this.disposed ? undefined : this.send()))
      .catch(this.outlet.failed);
  }

  private async send(): Promise<void> {
    const { watched } = this;
    const page = await viewOf(this.board, this.desk, watched.page);
    const spoken = (await watched.conversation?.changes()) ?? [];
    if (this.disposed || watched !== this.watched) return;

    const opening: Change[] = watched.announced ? [] : [{ kind: 'page-opened', page: watched.page }];
    if (!watched.announced) this.sent = { ...this.sent, page: undefined, mergeStep: undefined };
    watched.announced = true;
    const parts = this.differing({ ...this.overview(), page, mergeStep: this.mergeStep() });
    const changes = [...opening, ...this.rows.values(), ...parts, ...spoken];
    this.rows.clear();
    if (changes.length > 0) this.outlet.send(changes);
    if (
      watched.page.kind === 'list' &&
      Date.now() - this.disk.at > DISK_MS &&
      this.board.tally().running === 0
    ) {
      this.measureDisk();
    }
  }

  private mergeStep(): Parts['mergeStep'] {
    const ids = resultsOn(this.engine, this.watched.page);
    if (ids.length === 0) return null;
    const missingChecks = this.setup?.notes.find(({ text }) => text === NO_CHECKS);
    const step = mergeStepOf(this.engine, ids, this.board.outlooks.of(ids), missingChecks);
    // Like its row, the last step stands while the result is read again.
    const last = this.sent.mergeStep;
    return step.headline.text === READING && last?.ids.join() === ids.join() ? last : step;
  }

  private overview(): Parts {
    const { engine } = this;
    const { page } = this.watched;
    const merged = engine.gate.lastMerge()?.tasks.flatMap((id) => engine.tasks.find(id)?.name ?? []);
    const offers = [offer('Undo Merge', { kind: 'undoMerge' })];
    return {
      window: this.outlet.window(),
      setup: this.setup,
      budget: budgetOf(engine),
      groupSpending: page.kind === 'group' ? groupSpending(engine, page.id) : null,
      questions: engine.questions.pending().map(({ kind, ...card }) => card),
      lastMerge: merged?.length ? { tone: 'merged', text: `Last merged: ${listed(merged)}.`, offers } : null,
      diskBytes: this.disk.bytes,
      hasOlder: this.board.hasOlder,
    };
  }

  private differing(now: Parts): Change[] {
    const changed = Object.entries(now).filter(
      ([name, part]) => !isDeepStrictEqual(this.sent[name as keyof Parts], part),
    );
    this.sent = now;
    return changed.length > 0 ? [{ kind: 'parts', parts: Object.fromEntries(changed) }] : [];
  }
}
