import type { JSX } from 'preact';
import type { Offer } from '../../src/panel/protocol/actions';
import type { PlanPage, PlanStep } from '../../src/panel/protocol/pages';
import { listed } from '../../src/contract/wording';
import { ScopeLabel } from '../list/rows';
import { MessageBox } from '../parts/fields';
import { IconButton, ToneIcon } from '../parts/icon';
import { Markdown } from '../parts/markdown';
import { Notices } from '../parts/note';
import { LinkButton, Offers } from '../parts/offers';
import { act } from '../store';
import { Prompt } from '../task/conversation';
import { ROUTES } from './step-form';

function YourPart({ group, step }: { group: string; step: PlanStep }): JSX.Element {
  const where = { group, step: step.id };
  if (step.route === 'clarify') {
    return (
      <MessageBox
        draft={`answer ${group} ${step.id}`}
        label="Answer"
        placeholder="Answer"
        action={(answer) => ({ kind: 'completeStep', ...where, answer })}
      />
    );
  }
  const done: Offer = {
    label: 'Mark as Done',
    primary: true,
    action: { kind: 'completeStep', ...where, answer: '' },
  };
  const terminal: Offer = {
    label: 'Put in Terminal',
    hint: 'It is typed for you, and runs when you press Enter.',
    action: { kind: 'offerCommand', ...where },
  };
  return <Offers offers={step.route === 'terminal' ? [terminal, done] : [done]} />;
}

export function StepView({
  plan,
  step,
  onEdit,
}: {
  plan: PlanPage;
  step: PlanStep;
  onEdit(): void;
}): JSX.Element {
  const numberOf = (id: string): string => String(plan.steps.findIndex((each) => each.id === id) + 1);
  const number = numberOf(step.id);
  const delegated = step.route === 'delegate';
  const text =
    step.route === 'terminal' ? <pre class="subject">{step.prompt}</pre> : <Prompt text={step.prompt} />;
  return (
    <div class="note step">
      {plan.draft ? <span class="step-number">{number}</span> : <ToneIcon tone={step.tone} />}
      <div class="note-body">
        <div class="step-title">
          <h3>{plan.draft ? step.description : `${number}. ${step.description}`}</h3>
          {plan.draft && (
            <>
              <IconButton icon="edit" label={`Edit step ${number}`} onClick={onEdit} />
              <IconButton
                icon="trash"
                label={`Remove step ${number}`}
                disabled={plan.steps.length === 1 ? 'A plan needs a step.' : undefined}
                onClick={() => void act({ kind: 'removeStep', group: plan.id, step: step.id })}
              />
            </>
          )}
        </div>
        <p class="facts">
          {step.task && (
            <LinkButton
              label={step.task.name}
              action={{ kind: 'show', page: { kind: 'task', id: step.task.id } }}
            />
          )}
          <span>{delegated ? step.agent || 'Best agent' : ROUTES[step.route].text}</span>
          {delegated && <ScopeLabel scope={step.scope ? [step.scope] : []} />}
          {step.after.length > 0 && <span>after {listed(step.after.map(numberOf))}</span>}
        </p>
        {!plan.draft && <p class="small">{step.state}</p>}
        {(plan.draft || !delegated) && step.prompt !== step.description && text}
        {(plan.draft || step.yours) && step.verify && <p class="hint">To verify: {step.verify}</p>}
        <Notices notices={step.corrections} />
        {step.outcome && <Markdown text={step.outcome} />}
        {step.yours && <YourPart group={plan.id} step={step} />}
      </div>
    </div>
  );
}
