import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Action } from '../../src/panel/protocol/actions';
import type { Reply } from '../../src/panel/protocol/messages';
import type { SetupView } from '../../src/panel/protocol/overview';
import { LIMITS } from '../../src/contract/limits';
import { Select } from '../parts/fields';
import { IconButton } from '../parts/icon';
import { NoteView } from '../parts/note';
import { OfferButton } from '../parts/offers';
import { Button } from '../parts/toolkit';
import { ask } from '../store';

const COST_DELAY_MS = 150;

type Compete = Extract<Action, { kind: 'compete' }>;
type Rival = Compete['rivals'][number];

/** Only the answer to this very draft, so that nothing starts on a cost that was shown for another. */
function useCost(action: Compete): [shown: Reply | undefined, current: boolean] {
  const key = JSON.stringify(action);
  const [answer, setAnswer] = useState<{ key: string; reply: Reply }>();
  useEffect(() => {
    let wanted = true;
    const read = async (): Promise<void> => {
      const reply = await ask({ ...action, kind: 'costOfAttempts' });
      if (wanted) setAnswer({ key, reply });
    };
    const timer = setTimeout(() => void read(), COST_DELAY_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return [answer?.reply, answer?.key === key];
}

interface TryWithProps {
  setup: SetupView;
  request: Omit<Compete, 'kind' | 'rivals'>;
  onClose(): void;
}

export function TryWith({ setup, request, onClose }: TryWithProps): JSX.Element {
  const [rivals, setRivals] = useState<Rival[]>([{}, {}]);
  const action: Compete = { kind: 'compete', ...request, rivals };
  const [cost, current] = useCost(action);
  const change = (index: number, fields: Rival): void =>
    setRivals(rivals.with(index, { ...rivals[index], ...fields }));
  const usual = setup.models.find(({ id }) => id === (request.model ?? setup.model));
  const models = [
    { value: '', text: usual?.name ?? 'Default model' },
    ...setup.models.filter((each) => each !== usual).map(({ id, name }) => ({ value: id, text: name })),
  ];
  const agents = [
    { value: '', text: request.agent ?? 'Best agent' },
    ...setup.agents.map(({ id, description }) => ({ value: id, text: id, title: description })),
  ];
  const waiting = !current ? 'The cost is being worked out.' : cost?.refused ? cost.note?.text : undefined;
  return (
    <section class="card try-with" aria-label="Attempts">
      {rivals.map(({ model = '', agent = '' }, index) => (
        <div key={index} class="try-row">
          <Select
            label={`Model of attempt ${index + 1}`}
            value={model}
            options={models}
            onChange={(chosen) => change(index, { model: chosen || undefined })}
          />
          <Select
            label={`Agent of attempt ${index + 1}`}
            value={agent}
            options={agents}
            onChange={(chosen) => change(index, { agent: chosen || undefined })}
          />
          <IconButton
            icon="close"
            label={`Remove attempt ${index + 1}`}
            disabled={
              rivals.length > LIMITS.fewestRivals ? undefined : `It takes at least ${LIMITS.fewestRivals}.`
            }
            onClick={() => setRivals(rivals.toSpliced(index, 1))}
          />
        </div>
      ))}
      {rivals.length < LIMITS.mostRivals && (
        <button class="link" onClick={() => setRivals([...rivals, {}])}>
          Add an attempt
        </button>
      )}
      <div aria-live="polite">{cost?.note && <NoteView note={cost.note} />}</div>
      <div class="buttons fill">
        <OfferButton
          offer={{ label: `Start ${rivals.length} Attempts`, primary: true, disabled: waiting, action }}
        />
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </section>
  );
}
