import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { duration } from '../../src/contract/wording';
import { when } from '../../src/panel/dates';
import { useRedraw } from './redraw';

/** The present time, drawn again each second while `ticking`. */
export function useNow(ticking: boolean): number {
  const redraw = useRedraw();
  useEffect(() => {
    const timer = ticking ? setInterval(() => redraw(), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}

export function When({ at }: { at: number }): JSX.Element {
  return (
    <time class="elapsed" title={new Date(at).toLocaleString()}>
      {when(at)}
    </time>
  );
}

export function Elapsed({
  startedAt,
  endedAt,
}: {
  startedAt?: number;
  endedAt?: number;
}): JSX.Element | null {
  const now = useNow(startedAt !== undefined && endedAt === undefined);
  return startedAt === undefined ? null : (
    <span class="elapsed">{duration((endedAt ?? now) - startedAt)}</span>
  );
}
