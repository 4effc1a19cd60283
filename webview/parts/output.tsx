import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { failureLine } from '../../src/panel/failure-line';
import { useFollowsEnd, useHeldWhileSelected } from './steady';

const ABOVE_FAILURE_PIXELS = 20;

interface OutputProps {
  text: string;
  label: string;
  /** Shows the end, where a command's verdict is. */
  tail?: boolean;
  /** Opens at the first line that tells of a failure, if there is one. */
  failed?: boolean;
}

export function Output({ text, label, tail = false, failed = false }: OutputProps): JSX.Element {
  const element = useRef<HTMLPreElement>(null);
  const shown = useHeldWhileSelected(text, element);
  const lines = failed ? shown.split(/(?<=\n)/) : [];
  const at = failureLine(lines);
  useFollowsEnd(element, tail && at < 0);
  useLayoutEffect(() => {
    const mark = element.current?.querySelector('mark');
    if (mark) element.current?.scrollTo({ top: mark.offsetTop - ABOVE_FAILURE_PIXELS });
  }, [at]);
  return (
    <pre class="output" ref={element} tabIndex={0} role="group" aria-label={label}>
      {at < 0 ? shown : [lines.slice(0, at).join(''), <mark>{lines[at]}</mark>, lines.slice(at + 1).join('')]}
    </pre>
  );
}
