import type { JSX } from 'preact';
import type { StepDraft } from '../../src/panel/protocol/actions';
import type { SetupView } from '../../src/panel/protocol/overview';
import { Labelled, Select, TextArea, TextField } from '../parts/fields';
import { useAction } from '../parts/offers';
import { Button, Checkbox } from '../parts/toolkit';

export const ROUTES = {
  delegate: { text: 'Delegate', prompt: 'Prompt' },
  direct: { text: 'Do it yourself', prompt: 'What to do' },
  terminal: { text: 'Run a command', prompt: 'Command' },
  clarify: { text: 'Answer a question', prompt: 'Question' },
} as const;

interface StepFormProps {
  group: string;
  draft: StepDraft;
  steps: StepDraft[];
  agents: SetupView['agents'];
  /** `undefined` closes the form. */
  onChange(draft: StepDraft | undefined): void;
}

export function StepForm({ group, draft, steps, agents, onChange }: StepFormProps): JSX.Element {
  const [, run] = useAction();
  const change = (fields: Partial<StepDraft>): void => onChange({ ...draft, ...fields });
  const complete = draft.description.trim() !== '' && draft.prompt.trim() !== '';
  const save = (): void => {
    if (complete)
      void run({ kind: 'saveStep', group, step: draft }).then((saved) => saved && onChange(undefined));
  };
  const field = (
    key: 'description' | 'scope' | 'verify',
    label: string,
    placeholder?: string,
  ): JSX.Element => (
    <Labelled text={label}>
      <TextField
        label={label}
        value={draft[key]}
        placeholder={placeholder}
        onInput={(value) => change({ [key]: value })}
        onSubmit={save}
      />
    </Labelled>
  );
  const routes = Object.entries(ROUTES).map(([value, { text }]) => ({
    value: value as StepDraft['route'],
    text,
  }));
  const promptLabel = ROUTES[draft.route].prompt;
  const others = steps.filter(({ id }) => id !== draft.id);
  return (
    <div class="card stack" role="group" aria-label="Edit step">
      {field('description', 'Title')}
      <div class="field-row">
        <Labelled text="Route">
          <Select
            label="Route"
            value={draft.route}
            options={routes}
            onChange={(route) => change({ route })}
          />
        </Labelled>
        {draft.route === 'delegate' && (
          <Labelled text="Agent">
            <Select
              label="Agent"
              value={draft.agent}
              options={[
                { value: '', text: 'Best agent' },
                ...agents.map(({ id }) => ({ value: id, text: id })),
              ]}
              onChange={(agent) => change({ agent })}
            />
          </Labelled>
        )}
      </div>
      <Labelled text={promptLabel}>
        <TextArea
          label={promptLabel}
          value={draft.prompt}
          onInput={(prompt) => change({ prompt })}
          onSubmit={save}
        />
      </Labelled>
      {draft.route === 'delegate' && field('scope', 'Edit scope', 'Empty is read-only')}
      {field('verify', 'How to verify it')}
      {others.length > 0 && (
        <fieldset>
          <legend class="hint">Comes after</legend>
          {others.map(({ id, description }) => (
            <Checkbox
              key={id}
              checked={draft.after.includes(id)}
              onChange={(on) =>
                change({ after: on ? [...draft.after, id] : draft.after.filter((each) => each !== id) })
              }
            >
              {description}
            </Checkbox>
          ))}
        </fieldset>
      )}
      <div class="buttons">
        <Button primary disabled={!complete} onClick={save}>
          Save Step
        </Button>
        <Button onClick={() => onChange(undefined)}>Cancel</Button>
      </div>
      {!complete && <p class="hint reason">A step needs a title and some text.</p>}
    </div>
  );
}
