import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Offer } from '../../src/panel/protocol/actions';
import { pageKey } from '../../src/panel/protocol/state';
import type { PanelState } from '../../src/panel/protocol/state';
import { useRemembered } from '../memory';
import { Feedback } from '../parts/frame';
import { IconButton } from '../parts/icon';
import { NoteView, Welcome } from '../parts/note';
import { LinkButton } from '../parts/offers';
import { Questions } from '../parts/question-card';
import { Button } from '../parts/toolkit';
import { act, show, useStore } from '../store';
import { arrange, SECTIONS } from './arrange';
import { Composer } from './composer';
import { FolderPicker } from './folder-picker';
import { Branches, ListSection } from './sections';
import type { Ticks } from './sections';
import { StatusStrip } from './status-strip';

const TITLES = {
  'needs-you': 'Needs you',
  running: 'Running',
  ready: 'Ready to merge',
  done: 'Done',
} as const;

const FIRST_STEPS: Offer[] = [
  { label: 'Review Changes', icon: 'eye', action: { kind: 'windowCommand', command: 'reviewChanges' } },
  { label: 'Investigate', icon: 'search', action: { kind: 'windowCommand', command: 'investigate' } },
  { label: 'Check Setup', icon: 'checklist', action: { kind: 'windowCommand', command: 'checkSetup' } },
];

let scrolledTo = 0;

function moveAmongRows(event: KeyboardEvent): void {
  const stops = [...document.querySelectorAll<HTMLElement>('[data-stop]')];
  const at = stops.findIndex((stop) => stop === event.target);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: stops.length - 1 }[event.key];
  if (at < 0 || to === undefined) return;
  event.preventDefault();
  stops[to]?.focus();
}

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
  const { left } = useStore();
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
      <div
        class="scroller"
        ref={scroller}
        onKeyDown={moveAmongRows}
        onScroll={(event) => (scrolledTo = event.currentTarget.scrollTop)}
      >
        <FolderPicker window={state.window} />
        {setup && <Composer setup={setup} holders={open.map((row) => row.id + row.scope.join()).join()} />}
        <div class="notes">
          {setup?.notes.map((note) => (
            <NoteView key={note.text} note={note} boxed />
          ))}
          <Questions questions={rowless} />
        </div>
        {branches.length === 0 && (
          <Welcome
            note={{
              text: 'No tasks yet',
              detail:
                'Agents work in parallel, each on its own copy of your files. Nothing reaches yours until you merge it.',
              offers: FIRST_STEPS,
            }}
          />
        )}
        {SECTIONS.map((section) => {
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
                <p class="aside">
                  <LinkButton label="Show older tasks" action={{ kind: 'loadOlder' }} />
                </p>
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
