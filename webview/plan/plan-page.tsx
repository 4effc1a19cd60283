import type { JSX } from 'preact';
import type { StepDraft } from '../../src/panel/protocol/actions';
import type { PlanPage } from '../../src/panel/protocol/pages';
import type { PanelState } from '../../src/panel/protocol/state';
import { count } from '../../src/contract/wording';
import { recall, useRemembered } from '../memory';
import { MergeStepView } from '../merge/merge-step';
import { ChangedFiles } from '../parts/changed-files';
import { Frame } from '../parts/frame';
import { NoteView, Notices } from '../parts/note';
import { Questions } from '../parts/question-card';
import { Prompt } from '../task/conversation';
import { StepView } from './step';
import { useStepFocus } from './step-focus';
import { StepForm } from './step-form';
import { Timeline } from './timeline';

function newStep(): StepDraft {
  const id = `step-${Date.now().toString(36)}`;
  return { id, description: '', prompt: '', route: 'delegate', agent: '', scope: '', after: [], verify: '' };
}

export function PlanPageView({ page, state }: { page: PlanPage; state: PanelState }): JSX.Element {
  const key = `step forms ${page.id}`;
  const [remembered, remember] = useRemembered<StepDraft[]>(key, []);
  const { steps, draft, status } = page;
  const forms = draft ? remembered : [];
  const added = forms.filter((form) => !steps.some(({ id }) => id === form.id));
  const [list, focusOn] = useStepFocus();

  /** Opens or changes a step's form, or with no draft closes it. */
  const setForm = (id: string, form?: StepDraft): void => {
    const open = recall<StepDraft[]>(key, []);
    const at = open.findIndex((each) => each.id === id);
    const next =
      at < 0 ? [...open, ...(form ? [form] : [])] : form ? open.with(at, form) : open.toSpliced(at, 1);
    if (at < 0 || !form) focusOn(id);
    remember(next.length > 0 ? next : undefined);
  };
  const itemFor = (step: StepDraft, view?: JSX.Element): JSX.Element => {
    const form = forms.find(({ id }) => id === step.id);
    const agents = state.setup?.agents ?? [];
    return (
      <li key={step.id} data-step={step.id}>
        {form ? (
          <StepForm
            group={page.id}
            draft={form}
            steps={steps}
            agents={agents}
            onChange={(next) => setForm(step.id, next)}
          />
        ) : (
          view
        )}
      </li>
    );
  };
  const addStep = (): void => {
    const step = newStep();
    setForm(step.id, step);
  };
  const disabled = forms.length > 0 ? 'Save or cancel the steps that you are editing first.' : undefined;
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
      <section ref={list}>
        <div class="section-title">
          <h2>{count(steps.length, 'step')}</h2>
          {draft && (
            <button class="link" onClick={addStep}>
              Add Step
            </button>
          )}
        </div>
        <ol class="steps">
          {[
            ...steps.map((step) =>
              itemFor(step, <StepView plan={page} step={step} onEdit={() => setForm(step.id, step)} />),
            ),
            ...added.map((step) => itemFor(step)),
          ]}
        </ol>
        {page.removed && <NoteView note={page.removed} />}
      </section>
      {draft && standing}
      <ChangedFiles files={page.files} />
      {state.mergeStep && <MergeStepView step={state.mergeStep} />}
    </Frame>
  );
}
