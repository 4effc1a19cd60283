import type { JSX } from 'preact';
import type { StepDraft } from '../../src/panel/protocol/actions';
import type { PlanPage } from '../../src/panel/protocol/pages';
import type { PanelState } from '../../src/panel/protocol/state';
import { count } from '../../src/contract/wording';
import { useRemembered } from '../memory';
import { MergeStepView } from '../merge/merge-step';
import { ChangedFiles } from '../parts/changed-files';
import { Frame } from '../parts/frame';
import { NoteView, Notices } from '../parts/note';
import { Questions } from '../parts/question-card';
import { Prompt } from '../task/conversation';
import { StepView } from './step';
import { StepForm } from './step-form';
import { Timeline } from './timeline';

function newStep(steps: StepDraft[]): StepDraft {
  let number = steps.length + 1;
  while (steps.some(({ id }) => id === `step-${number}`)) number += 1;
  const id = `step-${number}`;
  return { id, description: '', prompt: '', route: 'delegate', agent: '', scope: '', after: [], verify: '' };
}

export function PlanPageView({ page, state }: { page: PlanPage; state: PanelState }): JSX.Element {
  const [remembered, setEdited] = useRemembered<StepDraft | undefined>(`step ${page.id}`, undefined);
  const { steps, draft, status } = page;
  const edited = draft ? remembered : undefined;
  const form = edited && (
    <StepForm
      group={page.id}
      draft={edited}
      steps={steps}
      agents={state.setup?.agents ?? []}
      onChange={setEdited}
    />
  );
  const disabled = edited && 'Save or cancel the step that you are editing first.';
  const offers = status.offers?.map((offer) =>
    offer.action.kind === 'approvePlan' ? { ...offer, disabled } : offer,
  );
  const standing = <NoteView note={{ ...status, offers }} boxed />;
  return (
    <Frame title="Plan">
      <div class="summary">
        <h2 class="page-title">{page.title}</h2>
      </div>
      {page.objective !== page.title && <Prompt text={page.objective} />}
      <Notices notices={page.notices} />
      {!draft && standing}
      <Questions questions={state.questions} about={steps.flatMap(({ task }) => task?.id ?? [])} />
      <Timeline steps={steps} />
      <section>
        <div class="section-title">
          <h2>{count(steps.length, 'step')}</h2>
          {draft && !edited && (
            <button class="link" onClick={() => setEdited(newStep(steps))}>
              Add Step
            </button>
          )}
        </div>
        <ol class="steps">
          {steps.map((step) => (
            <li key={step.id}>
              {step.id === edited?.id ? (
                form
              ) : (
                <StepView plan={page} step={step} onEdit={() => setEdited(step)} />
              )}
            </li>
          ))}
          {edited && !steps.some(({ id }) => id === edited.id) && <li>{form}</li>}
        </ol>
      </section>
      {draft && standing}
      <ChangedFiles files={page.files} />
      {state.mergeStep && <MergeStepView step={state.mergeStep} />}
    </Frame>
  );
}
