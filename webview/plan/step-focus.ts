import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/**
 * A step and its form replace each other, which would drop the keyboard's focus. After the next render it goes to
 * the step's first control, or to the section's if the step is not there.
 */
export function useStepFocus(): [section: RefObject<HTMLElement | null>, focusOn: (step: string) => void] {
  const section = useRef<HTMLElement>(null);
  const wanted = useRef<string | undefined>(undefined);
  useLayoutEffect(() => {
    if (wanted.current === undefined) return;
    const step = section.current?.querySelector(`[data-step="${CSS.escape(wanted.current)}"]`);
    (step ?? section.current)?.querySelector<HTMLElement>('input, button')?.focus();
    wanted.current = undefined;
  });
  return [section, (step) => (wanted.current = step)];
}
