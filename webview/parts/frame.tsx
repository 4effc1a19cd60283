import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { count } from '../../src/contract/wording';
import { exportTools } from '../../src/panel/offers';
import type { Offer } from '../../src/panel/protocol/actions';
import { act, currentPage, dismissFeedback, goBack, useStore } from '../store';
import { IconButton } from './icon';
import { NoteView } from './note';
import { useFollowsEnd } from './steady';

export function Feedback(): JSX.Element {
  const { feedback, state } = useStore();
  return (
    <div aria-live="polite">
      {state.spending?.paused && (
        <div class="feedback">
          <NoteView
            note={{
              tone: 'asking',
              text: `Work is paused: the budget of ${count(state.spending.budget, 'request')} is spent.`,
              offers: [
                {
                  label: `Allow ${state.spending.budget} More`,
                  action: { kind: 'continueSpending' },
                  primary: true,
                },
                { label: 'Stop All', action: { kind: 'windowCommand', command: 'stopAll' } },
              ],
            }}
          />
        </div>
      )}
      {feedback?.note && (
        <div class={`feedback ${feedback.refused ? 'refusal' : ''}`}>
          <NoteView note={feedback.note} />
          <IconButton icon="close" label="Dismiss" onClick={dismissFeedback} />
        </div>
      )}
    </div>
  );
}

interface FrameProps {
  title: string;
  tools?: Offer[];
  /** Keep the newest content in view. */
  follows?: boolean;
  /** Turns true when the last of the content has arrived. */
  loaded?: boolean;
  footer?: ComponentChildren;
  children: ComponentChildren;
}

/** Every page but the list. It opens at the element marked `data-start`, if there is one. */
export function Frame({
  title,
  tools = [],
  follows = false,
  loaded,
  footer,
  children,
}: FrameProps): JSX.Element {
  const page = currentPage();
  const bar = page.kind === 'group' ? [...tools, ...exportTools(page.id)] : tools;
  const heading = useRef<HTMLHeadingElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  useFollowsEnd(scroller, follows);
  useLayoutEffect(() => {
    if (document.hasFocus()) heading.current?.focus();
  }, []);
  const placedAt = useRef(0);
  useLayoutEffect(() => {
    const element = scroller.current;
    const start = element?.querySelector('[data-start]');
    // A reader who has scrolled meanwhile is left where they are.
    if (!element || !start || element.scrollTop !== placedAt.current) return;
    element.scrollTop += start.getBoundingClientRect().top - element.getBoundingClientRect().top;
    placedAt.current = element.scrollTop;
  }, [loaded]);
  return (
    <>
      <header class="bar">
        <IconButton icon="arrow-left" label="Back" onClick={goBack} />
        <h1 ref={heading} tabIndex={-1} title={title}>
          {title}
        </h1>
        {bar.map(({ label, icon = '', action, disabled }) => (
          <IconButton
            key={label}
            icon={icon}
            label={label}
            disabled={disabled}
            onClick={() => void act(action)}
          />
        ))}
      </header>
      <div class="scroller page" ref={scroller} tabIndex={0} role="region" aria-label={title}>
        {children}
      </div>
      <Feedback />
      {footer}
    </>
  );
}
