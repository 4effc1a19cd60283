import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Action } from '../../src/panel/protocol/actions';
import type { Preview, SetupView, TaskRow } from '../../src/panel/protocol/overview';
import { Select, SUBMIT_KEYS, TextArea, TextField } from '../parts/fields';
import { Icon } from '../parts/icon';
import { OfferButton, useAction } from '../parts/offers';
import { Button, Checkbox } from '../parts/toolkit';
import { TryWith } from '../rivals/try-with';
import { ask } from '../store';
import { useDraft } from './draft';
import type { Draft } from './draft';
import { ScopeReport } from './scope-report';

const PREVIEW_DELAY_MS = 150;

const ACCESS: { value: NonNullable<Draft['access']>; text: string }[] = [
  { value: 'read', text: 'Read-only' },
  { value: 'edit', text: 'May edit' },
  { value: 'propose', text: 'Let the agent propose' },
];

function chosenScope({ access, scope }: Draft): string | undefined {
  return access === 'read' || access === 'propose' ? '' : scope;
}

function requestOf({
  prompt,
  agent,
  after,
  access,
}: Draft): Omit<Extract<Action, { kind: 'preview' }>, 'kind'> {
  const proposeScope = access === 'propose' || undefined;
  return { prompt, agent: agent || undefined, after: after.map((task) => task.id), proposeScope };
}

async function previewOf(draft: Draft): Promise<Preview | undefined> {
  return (await ask({ kind: 'preview', ...requestOf(draft), scope: chosenScope(draft) })).preview;
}

/** `premises` changes whenever the agents, or the scopes that are held, do. */
function usePreview(draft: Draft, premises: string): [Preview | undefined, (preview: Preview) => void] {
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
  }, [draft, premises]);
  return [preview, setPreview];
}

export function Composer({ setup, rows }: { setup: SetupView; rows: TaskRow[] }): JSX.Element {
  const [draft, change] = useDraft(rows);
  const holders = rows.flatMap((row) => (row.section === 'done' ? [] : [row.id, ...row.scope]));
  const [preview, setPreview] = usePreview(draft, [setup.revision, ...holders].join());
  const [busy, run] = useAction();
  const [competing, setCompeting] = useState(false);

  const scope = chosenScope(draft) ?? preview?.scope ?? '';
  const editing = draft.access ? draft.access === 'edit' : scope !== '';
  const model = setup.models.find(({ id }) => id === draft.model)?.id;
  const agentIsGone = draft.agent !== '' && !setup.agents.some(({ id }) => id === draft.agent);
  const blank = !draft.prompt.trim();
  const noModel = setup.models.length === 0 ? 'Connect a model first.' : undefined;
  const unplannable = noModel ?? (blank ? 'Describe the task first.' : undefined);
  const obstacle = unplannable ?? (editing && !scope.trim() ? 'Say which files it may edit.' : undefined);

  const request = { ...requestOf(draft), scope, model, allowExternal: draft.allowExternal };
  const mayCompete = !obstacle && (editing || draft.access === 'propose');
  const submit = async (): Promise<void> => {
    if (obstacle) return;
    if (chosenScope(draft) === undefined) {
      // A fast typist is ahead of the proposal, and must see it before anything starts.
      const latest = await previewOf(draft);
      if (latest && latest.scope !== scope) return setPreview(latest);
    }
    await run({ kind: 'delegate', ...request });
  };
  const onSubmit = (): void => void submit();
  useEffect(() => void (blank && setCompeting(false)), [blank]);

  const defaultModel = setup.models.find(({ id }) => id === setup.model)?.name ?? 'Default model';
  return (
    <section class="composer" aria-label="New task">
      <TextArea
        label="Task"
        placeholder={`Describe a task to delegate (${SUBMIT_KEYS})`}
        value={draft.prompt}
        onInput={(prompt) => change({ prompt })}
        onSubmit={onSubmit}
      />
      <div class="field-row">
        <Select
          label="Agent"
          value={draft.agent}
          options={[
            { value: '', text: preview?.agent && !draft.agent ? `Auto: ${preview.agent}` : 'Best agent' },
            ...setup.agents.map(({ id, description }) => ({ value: id, text: id, title: description })),
            ...(agentIsGone ? [{ value: draft.agent, text: `${draft.agent} (not available)` }] : []),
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
          value={draft.access ?? (editing ? 'edit' : 'read')}
          options={setup.editsAllowed ? ACCESS : ACCESS.slice(0, 1)}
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
          <span class="hint">{draft.access === 'propose' ? 'Reads, then asks you' : 'Changes no files'}</span>
        )}
      </div>
      <div class="scope-report" aria-live="polite">
        {preview && (
          <ScopeReport
            preview={preview}
            editing={editing}
            after={draft.after}
            onAfter={(after) => change({ after })}
            onPropose={() => change({ access: 'propose' })}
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
      {mayCompete &&
        (competing ? (
          <TryWith setup={setup} request={request} onClose={() => setCompeting(false)} />
        ) : (
          <button
            class="link try-link"
            title="Several attempts, ranked by your checks"
            onClick={() => setCompeting(true)}
          >
            Try with…
          </button>
        ))}
      {obstacle && !blank && <p class="hint reason">{obstacle}</p>}
    </section>
  );
}
