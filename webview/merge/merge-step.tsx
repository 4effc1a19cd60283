import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Check, MergeStep } from '../../src/panel/protocol/pages';
import { useRemembered } from '../memory';
import { Disclosure } from '../parts/disclosure';
import { Labelled, TextArea } from '../parts/fields';
import { ToneIcon } from '../parts/icon';
import { NoteView } from '../parts/note';
import { Offers } from '../parts/offers';
import { Output } from '../parts/output';
import { useKeptInView } from '../parts/steady';
import { CommitMessages } from './commit-messages';

function CheckLine({ check }: { check: Check }): JSX.Element {
  const summary = (
    <>
      <ToneIcon tone={check.tone} />
      <span class="grow code" title={check.command}>
        {check.command}
      </span>
      <span class="hint">{check.state}</span>
    </>
  );
  if (!check.output) return <div class="line check">{summary}</div>;
  return (
    <Disclosure class="check" summary={summary} open={check.tone !== 'good'}>
      <Output label={`Output of ${check.command}`} text={check.output} failed={check.failed ?? false} tail />
    </Disclosure>
  );
}

function Override({ ids, suggested }: { ids: string[]; suggested: string }): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const reason = typed ?? suggested;
  const disabled = reason.trim() ? undefined : 'An override needs a reason.';
  return (
    <Disclosure class="override" summary={<span class="grow hint">Merge without a pass…</span>}>
      <Labelled text="Reason, for the audit log">
        <TextArea label="Reason, for the audit log" value={reason} onInput={setTyped} />
      </Labelled>
      <Offers
        offers={[{ label: 'Override and Merge', disabled, action: { kind: 'merge', ids, override: reason } }]}
      />
    </Disclosure>
  );
}

export function MergeStepView({ step }: { step: MergeStep }): JSX.Element {
  const [messages, setMessages] = useRemembered<Record<string, string>>(`messages ${step.ids.join()}`, {});
  const card = useKeptInView(step.headline.text);
  const commits = step.commits.map((each) => ({ ...each, message: messages[each.id] ?? each.message }));
  const blank = commits.some(({ message }) => !message.trim()) ? 'A commit needs a message.' : undefined;
  const offers = step.offers.map((offer) =>
    offer.action.kind === 'merge' && offer.action.commit
      ? { ...offer, disabled: offer.disabled ?? blank, action: { ...offer.action, messages } }
      : offer,
  );
  return (
    <section ref={card} class={`card merge-step edge-${step.headline.tone}`} aria-label="Merge">
      <div class="headline" aria-live="polite">
        <NoteView note={step.headline} />
      </div>
      <div class="merge-facts">
        {step.facts.map((fact) => (
          <NoteView key={fact.text} note={fact} />
        ))}
        {step.checks.map((check, index) => (
          <CheckLine key={`${index} ${check.command}`} check={check} />
        ))}
      </div>
      <div class="merge-buttons">
        <Offers offers={offers} />
        {commits.length > 0 && (
          <CommitMessages
            commits={commits}
            onEdit={(id, message) => setMessages({ ...messages, [id]: message })}
          />
        )}
        {step.override !== undefined && <Override ids={step.ids} suggested={step.override} />}
      </div>
    </section>
  );
}
