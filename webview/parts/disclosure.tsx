import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icon';

interface DisclosureProps {
  summary: ComponentChildren;
  /** Holds until the user opens or closes it. */
  open?: boolean;
  class?: string;
  children: ComponentChildren;
}

export function Disclosure({
  summary,
  open = false,
  class: kind = '',
  children,
}: DisclosureProps): JSX.Element {
  const [chosen, choose] = useState<boolean>();
  const expanded = chosen ?? open;
  return (
    <div class={`disclosure ${kind}`}>
      <button class="line" aria-expanded={expanded} onClick={() => choose(!expanded)}>
        {summary}
        <Icon name={expanded ? 'chevron-down twistie' : 'chevron-right twistie'} />
      </button>
      {expanded && <div class="disclosed">{children}</div>}
    </div>
  );
}
