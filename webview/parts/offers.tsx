import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Action, Offer } from '../../src/panel/protocol/actions';
import { act } from '../store';
import { Icon } from './icon';
import { Button } from './toolkit';

/** An action that a second click does not repeat while the first is under way. */
export function useAction(): [busy: boolean, run: (action: Action) => Promise<boolean>] {
  const [busy, setBusy] = useState(false);
  const underWay = useRef(false);
  const run = async (action: Action): Promise<boolean> => {
    if (underWay.current) return false;
    setBusy((underWay.current = true));
    const done = await act(action);
    setBusy((underWay.current = false));
    return done;
  };
  return [busy, run];
}

export function OfferButton({ offer }: { offer: Offer }): JSX.Element {
  const [busy, run] = useAction();
  const icon = busy ? 'loading codicon-modifier-spin' : offer.icon;
  return (
    <Button
      primary={offer.primary}
      disabled={Boolean(offer.disabled)}
      title={offer.disabled ?? offer.hint}
      onClick={() => void run(offer.action)}
    >
      {icon && <Icon name={icon} />}
      {offer.label}
    </Button>
  );
}

export function Offers({ offers = [] }: { offers?: Offer[] }): JSX.Element | null {
  if (offers.length === 0) return null;
  const reasons = new Set(offers.flatMap((offer) => offer.disabled ?? []));
  return (
    <>
      <div class="buttons">
        {offers.map((offer) => (
          <OfferButton key={offer.label} offer={offer} />
        ))}
      </div>
      {[...reasons].map((reason) => (
        <p key={reason} class="hint reason">
          {reason}
        </p>
      ))}
    </>
  );
}

export function LinkButton({
  label,
  action,
  title,
}: Pick<Offer, 'label' | 'action'> & { title?: string }): JSX.Element {
  const [, run] = useAction();
  return (
    <button class="link" title={title} onClick={() => void run(action)}>
      {label}
    </button>
  );
}
