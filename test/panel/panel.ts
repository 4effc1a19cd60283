import { expect, onTestFinished } from 'vitest';
import { Emitter } from '../../src/contract/events';
import { Boards } from '../../src/panel/boards';
import type { Desk } from '../../src/panel/desk';
import type { Action, Page } from '../../src/panel/protocol/actions';
import type { HostMessage } from '../../src/panel/protocol/messages';
import { applyChange, emptyPanel, pageKey } from '../../src/panel/protocol/state';
import { PanelSession } from '../../src/panel/session';
import type { TestWindow } from '../support/engine';

/** The host's side of the panel, with what a page would know from its messages. There is no editor. */
export async function openPanel(w: TestWindow) {
  const { engines } = w;
  const files = new Emitter<void>();
  /** What the editor was asked to do. */
  const asked: unknown[] = [];
  const note = async (_engine: unknown, what: unknown) => void asked.push(what);
  const desk: Desk = {
    trusted: () => true,
    onDidChangeSetup: new Emitter<void>().event,
    onDidChangeFiles: files.event,
    presentText: async (_engine, path) => (w.repository.has(path) ? w.repository.read(path) : undefined),
    readyToDelegate: async () => true,
    activeFile: () => undefined,
    comments: () => 0,
    mergeView: { open: note, complete: async ({ theirs }) => theirs, forget: async () => {} },
    perform: async (action) => void asked.push(action),
    ...{ openFile: note, saveFiles: note, saveCommands: note, offerStep: note, exportFindings: note },
  };
  const posted: HostMessage[] = [];
  let state = emptyPanel();
  const boards = new Boards(engines, desk);
  const session = new PanelSession({ engines, boards, desk, log() {} }, (message) => {
    posted.push(message);
    if (message.type === 'changes') state = message.changes.reduce(applyChange, state);
  });
  onTestFinished(() => [session, boards].forEach((each) => each.dispose()));
  await session.receive({ type: 'ready', page: { kind: 'list' } });
  return {
    session,
    boards,
    posted,
    asked,
    state: () => state,
    filesChanged: () => files.fire(),
    changes: () => posted.flatMap((message) => (message.type === 'changes' ? message.changes : [])),

    async open(page: Page) {
      state = { ...state, watched: undefined };
      await session.receive({ type: 'watch', page });
      await expect.poll(() => state.watched && pageKey(state.watched)).toBe(pageKey(page));
      return state;
    },

    async act(action: Action) {
      const request = crypto.randomUUID();
      await session.receive({ type: 'act', request, action });
      return posted.flatMap((each) =>
        each.type === 'reply' && each.request === request ? each.reply : [],
      )[0]!;
    },
  };
}
