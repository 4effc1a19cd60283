import type { JSX } from 'preact';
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

function AnswerBox({ group, step }: { group: string; step: string }): JSX.Element {
  return (
    <MessageBox
      draft={`answer ${group} ${step}`}
      label="Answer"
      placeholder="Answer"
      action={(answer) => ({ kind: 'completeStep', group, step, answer })}
    />
  );
}

/** After a removal the next step's bin slides under the pointer, where the second click would land. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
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
        <div class="step-title" onClickCapture={ignoreSecondClick}>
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
        {step.yours && step.route === 'clarify' && <AnswerBox group={plan.id} step={step.id} />}
        <Offers offers={step.offers} />
      </div>
    </div>
  );
}
