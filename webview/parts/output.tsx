import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { useFollowsEnd, useHeldWhileSelected } from './steady';

/** `tail` shows the end, where a command's verdict is. */
export function Output({
  text,
  label,
  tail = false,
}: {
  text: string;
  label: string;
  tail?: boolean;
}): JSX.Element {
  const element = useRef<HTMLPreElement>(null);
  const shown = useHeldWhileSelected(text, element);
  useFollowsEnd(element, tail);
  return (
    <pre class="output" ref={element} tabIndex={0} role="group" aria-label={label}>
      {shown}
    </pre>
  );
}
