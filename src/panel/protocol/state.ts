import type { Page } from './actions';
import type { Change, Parts } from './messages';
import type { GroupRow, TaskRow } from './overview';
import type { Entry } from './pages';

/** What the host's changes add up to. */
export interface PanelState extends Parts {
  tasks: Map<string, TaskRow>;
  groups: Map<string, GroupRow>;
  watched?: Page;
  entries: Entry[];
  text: string;
  thinking: string;
  output: string;
}

export function emptyPanel(): PanelState {
  return { tasks: new Map(), groups: new Map(), entries: [], text: '', thinking: '', output: '' };
}

export function pageKey(page: Page): string {
  if (page.kind === 'list') return 'list';
  return `${page.kind} ${page.kind === 'merge' ? page.ids.join(' ') : page.id}`;
}

/** The maps of rows are changed in place, so that a change costs the same however many there are. */
export function applyChange(state: PanelState, change: Change): PanelState {
  switch (change.kind) {
    case 'folder-opened':
      return emptyPanel();
    case 'page-opened': {
      const { page, mergeStep, ...kept } = state;
      return { ...kept, watched: change.page, entries: [], text: '', thinking: '', output: '' };
    }
    case 'parts':
      return { ...state, ...change.parts };
    case 'task':
      return { ...state, tasks: state.tasks.set(change.row.id, change.row) };
    case 'group':
      return { ...state, groups: state.groups.set(change.row.id, change.row) };
    case 'entries':
      return { ...state, entries: [...state.entries, ...change.entries] };
    case 'text':
    case 'thinking':
    case 'output':
      return { ...state, [change.kind]: state[change.kind].slice(0, change.keep) + change.add };
  }
}
