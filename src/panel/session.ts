import { basename } from 'node:path';
import { DeputyError, messageOf } from '../contract/errors';
import type { Subscription } from '../contract/events';
import type { Engines } from '../tasks/engines';
import { perform } from './actions/perform';
import { refusal } from './actions/refusal';
import type { Boards } from './boards';
import type { Desk } from './desk';
import { Feed } from './feed';
import type { Action, Page } from './protocol/actions';
import { panelMessageSchema } from './protocol/messages';
import type { HostMessage, Reply } from './protocol/messages';
import type { Note, WindowView } from './protocol/overview';
import { obstacleFor } from './setup';

export interface PanelParts {
  engines: Engines;
  boards: Boards;
  desk: Desk;
  log(message: string): void;
}

/** The host's side of one loaded panel page. */
export class PanelSession implements Subscription {
  private readonly listening: Subscription[];
  private feed?: Feed;
  private folder?: string;
  private page: Page = { kind: 'list' };
  private opening: Promise<void> = Promise.resolve();
  private disposed = false;

  constructor(
    private readonly parts: PanelParts,
    private readonly post: (message: HostMessage) => void,
  ) {
    this.listening = [
      parts.boards.onDidChange(() => this.feed?.schedule()),
      parts.desk.onDidChangeSetup(() => {
        if (!this.feed || !parts.engines.folders().includes(this.folder ?? '')) void this.open(this.folder);
      }),
    ];
  }

  /** Never rejects. A message that is not in the protocol is logged and dropped. */
  async receive(raw: unknown): Promise<void> {
    const { data: message, error } = panelMessageSchema.safeParse(raw);
    if (!message)
      return this.parts.log(`The panel sent a message that is not valid: ${error.issues[0]?.message}`);
    if (message.type === 'act') {
      const reply = await this.act(message.action).catch((failure: unknown) =>
        refusal(failure, message.action),
      );
      return this.post({ type: 'reply', request: message.request, reply });
    }
    this.page = message.page;
    if (message.type === 'ready') await this.open(message.folder);
    else this.feed?.watch(message.page);
  }

  /** With no folder, it stays in the one that it shows. */
  async show(folder: string | undefined, page: Page): Promise<void> {
    await this.opening;
    this.post({ type: 'show', page });
    if (!folder || folder === this.folder) return;
    this.page = page;
    await this.open(folder);
  }

  dispose(): void {
    this.disposed = true;
    for (const each of [...this.listening, this.feed]) each?.dispose();
  }

  private async act(action: Action): Promise<Reply> {
    await this.opening;
    const { feed } = this;
    const { desk } = this.parts;
    if (action.kind === 'retry') await this.open(this.folder);
    else if (action.kind === 'windowCommand') {
      await desk.perform(action, feed?.board.engine);
      if (!feed) await this.open(this.folder);
    } else if (!feed)
      throw new DeputyError('no-repository', 'Open a trusted folder in a git repository first.');
    else if (action.kind === 'loadOlder') await feed.board.showOlder();
    else if (action.kind === 'find') return { found: await feed.board.find(action.query, action.limit) };
    else {
      const reply = await perform(feed.board.engine, desk, action);
      if (action.kind === 'cleanUp') feed.measureDisk();
      return reply;
    }
    return {};
  }

  private open(wanted: string | undefined): Promise<void> {
    return (this.opening = this.opening.then(() => this.openNow(wanted)));
  }

  private async openNow(wanted: string | undefined): Promise<void> {
    const { engines, boards, desk, log } = this.parts;
    const folders = engines.folders();
    this.feed?.dispose();
    this.feed = undefined;
    this.folder = folders.find((folder) => folder === wanted);
    try {
      const engine = await engines.openOrFirst(this.folder);
      if (this.disposed) return;
      this.folder = engine.folder;
      this.post({ type: 'changes', changes: [{ kind: 'folder-opened' }] });
      const outlet = {
        window: () => this.window(),
        send: (changes: Extract<HostMessage, { type: 'changes' }>['changes']) =>
          this.post({ type: 'changes', changes }),
        failed: (error: unknown) => log(messageOf(error)),
      };
      this.feed = new Feed(boards.of(engine), desk, outlet, this.page);
    } catch (error) {
      const window = this.window(obstacleFor(error, { trusted: desk.trusted(), folders: folders.length }));
      this.post({
        type: 'changes',
        changes: [{ kind: 'folder-opened' }, { kind: 'parts', parts: { window } }],
      });
    }
  }

  private window(obstacle?: Note): WindowView {
    const folders = this.parts.engines.folders().map((path) => {
      const tally = this.parts.boards.tally(path);
      return { path, name: basename(path), waiting: tally['needs-you'] + tally.ready };
    });
    return { folders, folder: this.folder ?? folders[0]?.path, obstacle };
  }
}
