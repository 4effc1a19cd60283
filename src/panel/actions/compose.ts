import { proposeScope } from '../../agents/routing/propose-scope';
import { label } from '../../contract/wording';
import { patternsIn, typedScope } from '../../scope/typed';
import type { Engine } from '../../tasks/engine';
import type { TaskRecord } from '../../tasks/state/record';
import type { EngineAction } from '../protocol/actions';
import type { Preview } from '../protocol/overview';

type Draft<Kind> = Omit<Extract<EngineAction, { kind: Kind }>, 'kind'>;

/** What delegating a draft would do. It starts nothing and asks no model. */
export async function previewDraft(
  engine: Engine,
  draft: Draft<'preview'>,
  activeFile?: string,
): Promise<Preview> {
  const { prompt, after } = draft;
  const mayPropose = draft.scope === undefined && engine.settings().codingPolicy === 'isolated';
  const patterns = mayPropose
    ? proposeScope(prompt, await engine.estimates.files(), activeFile)
    : patternsIn(draft.scope ?? '');
  const [found, registry] = await Promise.all([
    engine.estimates.previewScope(patterns, after),
    engine.catalog.current(),
  ]);
  const editing = patterns.length > 0;
  const { best, why } = registry.route({ prompt, editing, from: registry.lead?.id });
  const agent = draft.agent ?? best ?? registry.fallback(editing).id;
  const reason = best ? `${why}.` : `No agent suits it, so ${agent} stands in.`;
  const unable = editing && !registry.get(agent)?.tools.includes('write');
  const spaced = found.files === 0 && patterns.some((pattern) => pattern.includes(' '));
  return {
    scope: typedScope(patterns),
    files: found.files,
    problem:
      found.problem ??
      (unable ? `${agent} cannot edit files. Choose another agent, or Read-only.` : undefined),
    collisions: found.collisions.map(({ holder, example }) => ({
      id: holder.id,
      name: holder.name,
      example,
    })),
    narrowed: found.narrowed && typedScope(found.narrowed),
    agent,
    why: spaced
      ? 'Put commas between paths; a space is part of a name.'
      : draft.agent || !prompt.trim()
        ? ''
        : reason,
  };
}

export function delegateDraft(engine: Engine, draft: Draft<'delegate'>): Promise<TaskRecord> {
  const { prompt, agent, model, after, allowExternal } = draft;
  const description = label(prompt.trim().split('\n', 1)[0] ?? '');
  const request = { description, prompt, agent, model, after, allowExternal, scope: patternsIn(draft.scope) };
  return engine.runs.delegate(request, { origin: 'user' });
}
