import { useEffect } from 'preact/hooks';

/** How long after the editor was asked to show the panel its focus may still arrive. */
const FOCUS_ARRIVES_MS = 1_000;

const stops = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>('[data-stop]')];

/** With no row, the place to start is the composer. */
export function focusFirstRow(): void {
  (
    document.querySelector<HTMLElement>('.row-body') ??
    stops()[0] ??
    document.querySelector('textarea')
  )?.focus();
}

export function focusStopBefore(element: HTMLElement): void {
  const all = stops();
  all[all.indexOf(element) - 1]?.focus();
}

function moveAmongRows(event: KeyboardEvent): void {
  const all = stops();
  const at = all.findIndex((stop) => stop === event.target);
  if (at < 0 && event.target !== document.body) return;
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: all.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  (to < 0 ? document.querySelector<HTMLElement>('.filter input') : all[to])?.focus();
}

/** `summoned` is the time at which a command last showed the list. */
export function useListKeys(summoned: number): void {
  useEffect(() => {
    document.addEventListener('keydown', moveAmongRows);
    return () => document.removeEventListener('keydown', moveAmongRows);
  }, []);
  useEffect(() => {
    if (Date.now() - summoned > FOCUS_ARRIVES_MS) return;
    // Focusing an element while the panel has no focus would take the keyboard from the editor.
    if (document.hasFocus()) return focusFirstRow();
    window.addEventListener('focus', focusFirstRow, {
      once: true,
      signal: AbortSignal.timeout(FOCUS_ARRIVES_MS),
    });
  }, [summoned]);
}
