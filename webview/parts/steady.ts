import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { useRedraw } from './redraw';

const NEAR_END_PIXELS = 8;

function isSelected(element: Element | null): boolean {
  const selection = document.getSelection();
  return Boolean(element && selection && !selection.isCollapsed && selection.containsNode(element, true));
}

/** Rewriting a text node drops a selection in it, so text that is selected stops growing until it is let go. */
export function useHeldWhileSelected(text: string, element: RefObject<Element | null>): string {
  const shown = useRef(text);
  const redraw = useRedraw();
  if (shown.current !== text && !isSelected(element.current)) shown.current = text;
  const held = shown.current !== text;
  useEffect(() => {
    if (held) document.addEventListener('selectionchange', redraw);
    return () => document.removeEventListener('selectionchange', redraw);
  }, [held]);
  return shown.current;
}

/** Keeps the end in view as content grows, but only for a reader who is already at the end. */
export function useFollowsEnd(scroller: RefObject<HTMLElement | null>, enabled = true): void {
  const before = scroller.current;
  // Measured while rendering, which is before the content changes.
  const wasAtEnd = !before || before.scrollHeight - before.scrollTop - before.clientHeight < NEAR_END_PIXELS;
  useLayoutEffect(() => {
    const element = scroller.current;
    if (element && enabled && wasAtEnd && !isSelected(element)) element.scrollTop = element.scrollHeight;
  });
}

/** When `news` changes, an element that the reader can see is shown whole, so that its new buttons are too. */
export function useKeptInView(news: string): RefObject<HTMLElement | null> {
  const element = useRef<HTMLElement>(null);
  const known = useRef(news);
  useLayoutEffect(() => {
    const { current } = element;
    const page = current?.closest('.scroller');
    if (!current || !page || known.current === news) return;
    known.current = news;
    const seen = current.getBoundingClientRect().top < page.getBoundingClientRect().bottom;
    if (seen && !isSelected(page)) current.scrollIntoView({ block: 'nearest' });
  }, [news]);
  return element;
}
