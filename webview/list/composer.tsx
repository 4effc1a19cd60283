import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Link, Preview, SetupView } from '../../src/panel/protocol/overview';
import { recall, useRemembered } from '../memory';
import { Select, SUBMIT_KEYS, TextArea, TextField } from '../parts/fields';
import { Icon } from '../parts/icon';
import { OfferButton, useAction } from '../parts/offers';
import { Button, Checkbox } from '../parts/toolkit';
import { ask } from '../store';
import { ScopeReport } from './scope-report';

const PREVIEW_DELAY_MS = 150;

interface Draft {
  prompt: string;
  agent: string;
  model: string;
  /** Both follow the proposal until the user chooses. */
  access?: 'read' | 'edit';
  scope?: string;
  after: Link[];
  allowExternal: boolean;
}

const BLANK: Draft = { prompt: '', agent: '', model: '', after: [], allowExternal: false };

function chosenScope({ access, scope }: Draft): string | undefined {
  return access === 'read' ? '' : scope;
}

function requestOf(draft: Draft): { prompt: string; agent?: string; after: string[] } {
  return { prompt: draft.prompt, agent: draft.agent || undefined, after: draft.after.map((task) => task.id) };
}

async function previewOf(draft: Draft): Promise<Preview | undefined> {
  return (await ask({ kind: 'preview', ...requestOf(draft), scope: chosenScope(draft) })).preview;
}

/** `holders` changes whenever the scopes that are held do. */
function usePreview(draft: Draft, holders: string): [Preview | undefined, (preview: Preview) => void] {
  const [preview, setPreview] = useState<Preview>();
  useEffect(() => {
    if (!draft.prompt.trim() && !draft.scope) return setPreview(undefined);
    let wanted = true;
    const timer = setTimeout(
      () => void previewOf(draft).then((next) => wanted && setPreview(next)),
      PREVIEW_DELAY_MS,
    );
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [draft, holders]);
  return [preview, setPreview];
}

export function Composer({ setup, holders }: { setup: SetupView; holders: string }): JSX.Element {
  const [draft, setDraft] = useRemembered('composer', BLANK);
  const [preview, setPreview] = usePreview(draft, holders);
  const [busy, run] = useAction();
  const change = (fields: Partial<Draft>): void => setDraft({ ...recall('composer', BLANK), ...fields });

  const scope = chosenScope(draft) ?? preview?.scope ?? '';
  const editing = draft.access ? draft.access === 'edit' : scope !== '';
  const model = setup.models.find(({ id }) => id === draft.model)?.id;
  const blank = !draft.prompt.trim();
  const noModel = setup.models.length === 0 ? 'Connect a model first.' : undefined;
  const unplannable = noModel ?? (blank ? 'Describe the task first.' : undefined);
  const obstacle = unplannable ?? (editing && !scope.trim() ? 'Say which files it may edit.' : undefined);

  const submit = async (): Promise<void> => {
    if (obstacle) return;
    if (chosenScope(draft) === undefined) {
      // A fast typist is ahead of the proposal, and must see it before anything starts.
      const latest = await previewOf(draft);
      if (latest && latest.scope !== scope) return setPreview(latest);
    }
    const { allowExternal } = draft;
    if (!(await run({ kind: 'delegate', ...requestOf(draft), scope, model, allowExternal }))) return;
    if (recall('composer', BLANK) === draft) setDraft({ ...BLANK, model: draft.model });
  };
  const onSubmit = (): void => void submit();

  const defaultModel = setup.models.find(({ id }) => id === setup.model)?.name ?? 'Default model';
  return (
    <section class="composer" aria-label="New task">
      <TextArea
        label="Task"
        placeholder={`Describe a task to delegate (${SUBMIT_KEYS})`}
        value={draft.prompt}
        // An emptied prompt starts a new draft, which should not inherit a scope.
        onInput={(prompt) => (prompt ? change({ prompt }) : setDraft({ ...BLANK, model: draft.model }))}
        onSubmit={onSubmit}
      />
      <div class="field-row">
        <Select
          label="Agent"
          value={draft.agent}
          options={[
            { value: '', text: preview?.agent && !draft.agent ? `Auto: ${preview.agent}` : 'Best agent' },
            ...setup.agents.map(({ id, description }) => ({ value: id, text: id, title: description })),
          ]}
          onChange={(agent) => change({ agent })}
        />
        <Select
          label="Model"
          value={model ?? ''}
          options={[
            { value: '', text: noModel ? 'No model' : defaultModel },
            ...setup.models
              .filter(({ id }) => id !== setup.model || id === model)
              .map(({ id, name }) => ({ value: id, text: name })),
          ]}
          onChange={(chosen) => change({ model: chosen })}
        />
      </div>
      <div class="field-row access">
        <Select
          label="Access"
          value={editing ? 'edit' : 'read'}
          options={[
            { value: 'read', text: 'Read-only' },
            ...(setup.editsAllowed ? [{ value: 'edit', text: 'May edit' } as const] : []),
          ]}
          onChange={(access) => change({ access })}
        />
        {editing ? (
          <TextField
            label="Edit scope"
            placeholder="src/auth, docs/*.md"
            value={scope}
            onInput={(typed) => change({ access: 'edit', scope: typed })}
            onSubmit={onSubmit}
          />
        ) : (
          <span class="hint">Changes no files</span>
        )}
      </div>
      <div class="scope-report" aria-live="polite">
        {preview && (
          <ScopeReport
            preview={preview}
            editing={editing}
            after={draft.after}
            onAfter={(after) => change({ after })}
            onNarrow={(narrowed) => change({ access: 'edit', scope: narrowed })}
          />
        )}
      </div>
      {!blank && (
        <Checkbox checked={draft.allowExternal} onChange={(allowExternal) => change({ allowExternal })}>
          Allow the web and editor tools
        </Checkbox>
      )}
      <div class="buttons fill">
        <Button primary disabled={Boolean(obstacle)} title={obstacle} onClick={onSubmit}>
          {busy && <Icon name="loading codicon-modifier-spin" />}
          Delegate
        </Button>
        <OfferButton
          offer={{
            label: 'Plan First',
            hint: 'Split it into steps to approve. Nothing starts yet.',
            disabled: unplannable,
            action: { kind: 'plan', objective: draft.prompt },
          }}
        />
      </div>
      {obstacle && !blank && <p class="hint reason">{obstacle}</p>}
    </section>
  );
}
