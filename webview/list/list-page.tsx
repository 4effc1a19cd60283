import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { pageKey } from '../../src/panel/protocol/state';
import type { PanelState } from '../../src/panel/protocol/state';
import { useRemembered } from '../memory';
import { Feedback } from '../parts/frame';
import { IconButton } from '../parts/icon';
import { NoteView } from '../parts/note';
import { LinkButton } from '../parts/offers';
import { Questions } from '../parts/question-card';
import { Button } from '../parts/toolkit';
import { act, show, useStore } from '../store';
import { arrange, SECTIONS } from './arrange';
import { Composer } from './composer';
import { Filter, Matches } from './filter';
import { FirstSteps } from './first-steps';
import { FolderPicker } from './folder-picker';
import { useListKeys } from './keys';
import { Branches, ListSection, MoreRows } from './sections';
import type { Ticks } from './sections';
import { StatusStrip } from './status-strip';

const TITLES = {
  'needs-you': 'Needs you',
  running: 'Running',
  ready: 'Ready to merge',
  done: 'Done',
} as const;

/** A list that fits on the screen needs no filter. */
const ROWS_WITHOUT_FILTER = 5;

let scrolledTo = 0;

function Selection({ ticks: { ids, set } }: { ticks: Ticks }): JSX.Element | null {
  if (ids.length === 0) return null;
  const open = (): void => show({ kind: 'merge', ids });
  const verify = (): void => {
    open();
    void act({ kind: 'verify', ids });
  };
  return (
    <div class="selection" role="group" aria-label="Selected tasks">
      <span class="grow">{ids.length} selected</span>
      <IconButton icon="close" label="Clear the selection" onClick={() => set([])} />
      <div class="buttons fill">
        <Button primary onClick={open}>
          Merge Together…
        </Button>
        <Button onClick={verify}>Verify</Button>
      </div>
    </div>
  );
}

export function ListPage({ state }: { state: PanelState }): JSX.Element {
  const { left, summoned } = useStore();
  useListKeys(summoned);
  const [query, setQuery] = useRemembered('filter', '');
  const scroller = useRef<HTMLDivElement>(null);
  const [ticked, set] = useRemembered<string[]>('ticked', []);
  useLayoutEffect(() => {
    const element = scroller.current;
    element?.scrollTo({ top: scrolledTo });
    const from = left && element?.querySelector<HTMLElement>(`[data-page="${CSS.escape(pageKey(left))}"]`);
    if (document.hasFocus()) from?.focus();
  }, []);

  const { setup, questions = [], lastMerge, tasks } = state;
  const branches = arrange(state);
  const open = [...tasks.values()].filter((row) => row.section !== 'done');
  const ticks = { ids: ticked.filter((id) => tasks.get(id)?.mergeable), set };
  useLayoutEffect(() => {
    if (tasks.size > 0 && ticks.ids.length < ticked.length) set(ticks.ids);
  });
  const rowless = questions.filter((question) => tasks.get(question.tasks[0] ?? '')?.unlisted !== false);
  return (
    <>
      <h1 class="unseen">Deputy tasks</h1>
      <div class="scroller" ref={scroller} onScroll={(event) => (scrolledTo = event.currentTarget.scrollTop)}>
        <FolderPicker window={state.window} />
        {setup && <Composer setup={setup} rows={[...tasks.values()]} />}
        <div class="notes">
          {branches.length > 0 && setup?.notes.map((note) => <NoteView key={note.text} note={note} boxed />)}
          <Questions questions={rowless} />
        </div>
        {branches.length === 0 && setup && <FirstSteps steps={setup.firstSteps} />}
        {(query || tasks.size > ROWS_WITHOUT_FILTER) && <Filter query={query} onInput={setQuery} />}
        {query.trim() && <Matches query={query} state={state} />}
        {(query.trim() ? [] : SECTIONS).map((section) => {
          const shown = branches.filter((branch) => branch.section === section);
          const done = section === 'done';
          return shown.length === 0 ? null : (
            <ListSection key={section} title={TITLES[section]} amount={shown.length}>
              {done && lastMerge && (
                <p class="aside hint">
                  {lastMerge.text}{' '}
                  {lastMerge.offers?.map((offer) => (
                    <LinkButton key={offer.label} {...offer} />
                  ))}
                </p>
              )}
              <Branches branches={shown} questions={questions} ticks={ticks} />
              {done && state.hasOlder && (
                <MoreRows label="Show older tasks" onClick={() => void act({ kind: 'loadOlder' })} />
              )}
            </ListSection>
          );
        })}
      </div>
      <Feedback />
      <Selection ticks={ticks} />
      <StatusStrip state={state} running={open.some((row) => row.endedAt === undefined)} />
    </>
  );
}
