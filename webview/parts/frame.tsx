import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { exportTools } from '../../src/panel/offers';
import type { Offer } from '../../src/panel/protocol/actions';
import { act, currentPage, dismissFeedback, goBack, useStore } from '../store';
import { Cost } from './cost';
import { IconButton } from './icon';
import { NoteView } from './note';
import { useFollowsEnd } from './steady';

export function Feedback(): JSX.Element {
  const { feedback, state } = useStore();
  return (
    <div aria-live="polite">
      {state.budget?.pause && (
        <div class="feedback">
          <NoteView note={state.budget.pause} />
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
  const { groupSpending } = useStore().state;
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
        {groupSpending && groupSpending.requests > 0 && (
          <p class="facts">
            <span>Its tasks used</span>
            <Cost spending={groupSpending} />
          </p>
        )}
      </div>
      <Feedback />
      {footer}
    </>
  );
}
