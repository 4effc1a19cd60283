import type { JSX } from 'preact';
import { money } from '../../src/contract/usage';
import type { Spending } from '../../src/contract/usage';
import { count } from '../../src/contract/wording';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** For a row, which has room for the money alone. */
export function Price({ spending: { cost, estimated } }: { spending: Spending }): JSX.Element | null {
  if (cost === undefined) return null;
  return <span title={estimated ? 'Estimated cost' : 'Cost'}>{`${estimated ? '~' : ''}${money(cost)}`}</span>;
}

/** Facts, to stand in a `.facts` line. */
export function Cost({ spending }: { spending: Spending }): JSX.Element {
  const { requests, inputTokens, outputTokens, cachedTokens, cost, estimated } = spending;
  const cached = cachedTokens > 0 ? ` (${compact.format(cachedTokens)} cached)` : '';
  return (
    <>
      <span>{count(requests, 'request')}</span>
      {inputTokens + outputTokens > 0 && (
        <span
          title={`${count(inputTokens, 'token')} sent, ${cachedTokens} of them cached, and ${outputTokens} received, thinking included`}
        >
          {compact.format(inputTokens)} tokens in{cached}, {compact.format(outputTokens)} out
        </span>
      )}
      {cost !== undefined && <span>{money(cost)}</span>}
      {estimated && <span title="The provider gave no count or no price for some of this">estimated</span>}
    </>
  );
}
