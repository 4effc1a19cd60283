import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { pageKey } from '../src/panel/protocol/state';
import type { PanelState } from '../src/panel/protocol/state';
import { FolderPicker } from './list/folder-picker';
import { ListPage } from './list/list-page';
import { MergePageView } from './merge/merge-page';
import { Frame } from './parts/frame';
import { NoteView, Welcome } from './parts/note';
import { PeerPageView } from './peer/peer-page';
import { PlanPageView } from './plan/plan-page';
import { ReviewPageView } from './review/review-page';
import { RivalsPageView } from './rivals/rivals-page';
import { currentPage, goBack, useStore } from './store';
import { TaskPageView } from './task/task-page';

function goBackOnEscape(event: KeyboardEvent): void {
  const typing = event.target instanceof Element && event.target.matches('textarea, input, select');
  if (event.key === 'Escape' && !typing) goBack();
}

function DetailPage({ state }: { state: PanelState }): JSX.Element {
  const { page } = state;
  switch (page?.kind) {
    case 'task':
      return <TaskPageView page={page} state={state} />;
    case 'plan':
      return <PlanPageView page={page} state={state} />;
    case 'review':
      return <ReviewPageView page={page} state={state} />;
    case 'peer':
      return <PeerPageView page={page} state={state} />;
    case 'rivals':
      return <RivalsPageView page={page} state={state} />;
    case 'merge':
      return <MergePageView page={page} state={state} />;
    default:
      return (
        <Frame title="Not found">
          <NoteView note={{ tone: 'warning', text: page?.reason ?? '' }} />
        </Frame>
      );
  }
}

export function App(): JSX.Element {
  const { state } = useStore();
  useEffect(() => document.addEventListener('keydown', goBackOnEscape), []);
  const key = pageKey(currentPage());
  const loading = <div class="loading" role="progressbar" aria-label="Loading" />;
  if (state.window?.obstacle) {
    return (
      <div class="scroller">
        <FolderPicker window={state.window} />
        <Welcome note={state.window.obstacle} />
      </div>
    );
  }
  if (!state.watched) return loading;
  if (key === 'list') return <ListPage key={state.window?.folder} state={state} />;
  return state.page && pageKey(state.watched) === key ? <DetailPage key={key} state={state} /> : loading;
}
