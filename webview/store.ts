import { useLayoutEffect } from 'preact/hooks';
import { Emitter } from '../src/contract/events';
import type { Action, Page } from '../src/panel/protocol/actions';
import type { HostMessage, PanelMessage, Reply } from '../src/panel/protocol/messages';
import { applyChange, emptyPanel, pageKey } from '../src/panel/protocol/state';
import type { PanelState } from '../src/panel/protocol/state';
import { editor, recall, remember } from './memory';
import { useRedraw } from './parts/redraw';

const LIST: Page = { kind: 'list' };
const LONGEST_TRAIL = 20;

interface Store {
  state: PanelState;
  /** The pages that Back leads through, and last the one shown. */
  trail: Page[];
  /** The page that was shown before this one. */
  left?: Page;
  /** What the last action had to say. */
  feedback?: Reply;
  /** When a command last showed the panel. */
  summoned: number;
}

const store: Store = { state: emptyPanel(), trail: recall<Page[]>('trail', []), summoned: 0 };
const changed = new Emitter<void>();
const accepted = new Emitter<Action>();
/** Fires for each action that was done, whichever button asked for it. */
export const onDidAct = accepted.event;
const awaited = new Map<string, (reply: Reply) => void>();

function post(message: PanelMessage): void {
  editor.postMessage(message);
}

function update(change: Partial<Store>): void {
  Object.assign(store, change);
  changed.fire();
}

export function useStore(): Readonly<Store> {
  const redraw = useRedraw();
  useLayoutEffect(() => changed.event(redraw).dispose, []);
  return store;
}

export function currentPage(): Page {
  return store.trail.at(-1) ?? LIST;
}

function follow(trail: Page[]): void {
  const left = currentPage();
  remember('trail', trail);
  update({ trail, left, feedback: undefined });
  post({ type: 'watch', page: currentPage() });
}

export function show(page: Page): void {
  if (pageKey(page) === pageKey(currentPage())) return;
  const earlier = store.trail.findIndex((each) => pageKey(each) === pageKey(page));
  const before = earlier < 0 ? store.trail.slice(-LONGEST_TRAIL) : store.trail.slice(0, earlier);
  follow(page.kind === 'list' ? [] : [...before, page]);
}

export function goBack(): void {
  if (store.trail.length > 0) follow(store.trail.slice(0, -1));
}

export function openFolder(folder: string): void {
  follow([]);
  post({ type: 'ready', folder, page: LIST });
}

export function dismissFeedback(): void {
  update({ feedback: undefined });
}

export function ask(action: Action): Promise<Reply> {
  // Unique beyond this page, since a reply can outlive the page that asked.
  const request = crypto.randomUUID();
  post({ type: 'act', request, action });
  return new Promise((resolve) => awaited.set(request, resolve));
}

/** Resolves with whether it was done. A refusal is shown, with its remedies. */
export async function act(action: Action): Promise<boolean> {
  if (action.kind === 'show') {
    show(action.page);
    return true;
  }
  dismissFeedback();
  const askedOn = currentPage();
  const reply = await ask(action);
  if (reply.page && currentPage() === askedOn) show(reply.page);
  if (!reply.refused) accepted.fire(action);
  update(reply.note ? { feedback: reply } : {});
  return !reply.refused;
}

function receive(message: HostMessage): void {
  switch (message.type) {
    case 'changes': {
      const state = message.changes.reduce(applyChange, store.state);
      const folder = state.window?.folder;
      if (folder && folder !== recall('folder', '')) remember('folder', folder);
      return update({ state });
    }
    case 'reply':
      awaited.get(message.request)?.(message.reply);
      return void awaited.delete(message.request);
    case 'show':
      update({ summoned: Date.now() });
      return show(message.page);
  }
}

export function connect(): void {
  window.addEventListener('message', (event: MessageEvent<HostMessage>) => receive(event.data));
  post({ type: 'ready', folder: recall<string | undefined>('folder', undefined), page: currentPage() });
}
