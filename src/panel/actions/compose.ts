import { proposeScope, scopeAfterReport } from '../../agents/routing/scope/propose';
import type { Registry } from '../../agents/registry';
import { asksForChange } from '../../agents/routing/intent';
import { DeputyError } from '../../contract/errors';
import type { TaskRequest } from '../../contract/task';
import { label } from '../../contract/wording';
import { isSupported } from '../../review/findings';
import { patternsIn, typedScope } from '../../scope/typed';
import type { Engine } from '../../tasks/engine';
import { assign } from '../../tasks/start/assign';
import { isEditing } from '../../tasks/start/rights';
import { endingOf } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import type { EngineAction } from '../protocol/actions';
import type { Preview } from '../protocol/overview';

type Draft<Kind> = Omit<Extract<EngineAction, { kind: Kind }>, 'kind'>;

const NO_PATTERN = 'The scope names no file. Name one, or choose Read-only.';

/** Only commas or empty quotes: the user meant it to edit, so it must not pass for read-only. */
function namesNothing(scope = ''): boolean {
  return scope.trim() !== '' && patternsIn(scope).length === 0;
}

function requirePatterns(scope = ''): string[] {
  if (namesNothing(scope)) throw new DeputyError('invalid-request', NO_PATTERN);
  return patternsIn(scope);
}

export function mayGainScope(engine: Engine, task: TaskRecord): boolean {
  return !isEditing(task) && !task.parent && engine.settings().codingPolicy === 'isolated';
}

/** What to offer for "now fix it" after a task that only read. */
export async function scopeToOffer(engine: Engine, task: TaskRecord): Promise<string[]> {
  const { findings = [], summary = '' } = endingOf(task)?.report ?? {};
  const cited = findings.filter(isSupported).map(({ path }) => path);
  if (cited.length === 0 || !mayGainScope(engine, task)) return [];
  return scopeAfterReport(await engine.estimates.files(), cited, summary);
}

/** Asks what starting the task will ask, so that the two cannot differ. */
function takerOf(
  registry: Registry,
  { prompt, agent }: Draft<'preview'>,
  editing: boolean,
): Pick<Preview, 'agent' | 'why' | 'problem'> {
  try {
    const first = assign(registry, { description: '', prompt, agent }, editing);
    return { agent: first.agent.id, why: agent || !prompt.trim() ? '' : first.reason.replace(/\.?$/, '.') };
  } catch (error) {
    if (error instanceof DeputyError) return { agent, why: '', problem: error.message };
    throw error;
  }
}

/** What delegating a draft would do. It starts nothing and asks no model. */
export async function previewDraft(
  engine: Engine,
  draft: Draft<'preview'>,
  activeFile?: string,
): Promise<Preview> {
  const { prompt, after } = draft;
  const mayPropose = draft.scope === undefined && engine.settings().codingPolicy === 'isolated';
  const patterns = mayPropose
    ? await proposeScope(
        { repository: engine.repository, files: await engine.estimates.files() },
        prompt,
        activeFile,
      )
    : patternsIn(draft.scope ?? '');
  const [found, registry] = await Promise.all([
    engine.estimates.previewScope(patterns, after),
    engine.catalog.current(),
  ]);
  const { agent, why, problem } = takerOf(
    registry,
    draft,
    patterns.length > 0 || draft.proposeScope === true,
  );
  const spaced = found.files === 0 && patterns.some((pattern) => pattern.includes(' '));
  return {
    scope: typedScope(patterns),
    files: found.files,
    problem: namesNothing(draft.scope) ? NO_PATTERN : (found.problem ?? problem),
    collisions: found.collisions.map(({ holder, example }) => ({
      id: holder.id,
      name: holder.name,
      example,
    })),
    narrowed: found.narrowed && typedScope(found.narrowed),
    agent,
    why: spaced ? 'Put commas between paths; a space is part of a name.' : why,
  };
}

export function requestOf(draft: Draft<'delegate'>): TaskRequest {
  const { prompt, agent, model, after, allowExternal, proposeScope } = draft;
  const description = label(prompt.trim().split('\n', 1)[0] ?? '');
  return {
    description,
    prompt,
    agent,
    model,
    after,
    allowExternal,
    proposeScope,
    scope: requirePatterns(draft.scope),
  };
}

export async function delegateDraft(engine: Engine, draft: Draft<'delegate'>): Promise<TaskRecord> {
  return engine.runs.delegate(requestOf(draft), { origin: 'user' });
}

export async function followUp(engine: Engine, draft: Draft<'followUp'>): Promise<TaskRecord> {
  const { id, prompt } = draft;
  const scope = requirePatterns(draft.scope);
  const wanted =
    scope.length === 0 && asksForChange(prompt) && mayGainScope(engine, await engine.tasks.resolve(id));
  const offered = wanted ? requirePatterns(draft.scopeIfChange) : [];
  if (offered.length > 0) return engine.runs.followUp(id, prompt, { scope: offered });
  return engine.runs.followUp(id, prompt, { scope, proposeScope: draft.proposeScope ?? wanted });
}
