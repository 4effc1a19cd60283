import type { JSX } from 'preact';
import type { PlanStep } from '../../src/panel/protocol/pages';
import { duration } from '../../src/contract/wording';
import { useNow } from '../parts/elapsed';

export function Timeline({ steps }: { steps: PlanStep[] }): JSX.Element | null {
  const timed = steps.flatMap(({ times }) => times ?? []);
  const now = useNow(timed.some(({ endedAt }) => endedAt === undefined));
  if (timed.length === 0) return null;
  const start = Math.min(...timed.map(({ from }) => from));
  const span = Math.max(1, ...timed.map(({ endedAt = now }) => endedAt - start));
  const place = (from: number, to: number): { left: string; width: string } => ({
    left: `${(100 * (from - start)) / span}%`,
    width: `${(100 * (to - from)) / span}%`,
  });
  return (
    <section aria-label="Timeline">
      <div class="section-title">
        <h2>Timeline</h2>
        <span class="hint">{duration(span)}</span>
      </div>
      {steps.map(({ id, description, tone, times }, index) => {
        if (!times) return null;
        const { endedAt = now, startedAt } = times;
        const waited = `waited ${duration((startedAt ?? endedAt) - start)}`;
        const ran = startedAt === undefined ? 'has not run' : `ran ${duration(endedAt - startedAt)}`;
        const label = `${description}: ${waited}, ${ran}`;
        return (
          <div key={id} class="lane" role="img" aria-label={label} title={label}>
            <span class="hint">{index + 1}</span>
            <div class="track">
              <div class="waited" style={place(start, startedAt ?? endedAt)} />
              {startedAt !== undefined && (
                <div class={`ran tone-${tone}`} style={place(startedAt, endedAt)} />
              )}
            </div>
          </div>
        );
      })}
      <p class="legend hint" aria-hidden="true">
        <span class="waited" /> waiting <span class="ran" /> running
      </p>
    </section>
  );
}
