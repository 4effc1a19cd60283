import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentDefinition } from '../agents/definition/definition';
import type { Registry } from '../agents/registry';
import { DeputyError } from '../contract/errors';
import type { Settings } from '../contract/settings';

type ChatSettings = Settings['chat'];

const AGENTS_LISTED = 40;
const DESCRIPTION_CHARACTERS = 400;

/** The same files that the editor puts into agent mode's prompt, and then the user's own words. */
export async function guidanceFor(settings: ChatSettings, folder: string): Promise<string> {
  const names = ['delegation', ...(settings.verboseGuidance ? ['delegation-details'] : [])];
  const files = await Promise.all(
    names.map((name) => readFile(join(folder, `${name}.instructions.md`), 'utf8')),
  );
  const bodies = files.map((text) => text.replace(/^---[^]*?---/, ''));
  return [...bodies, settings.extraInstructions]
    .map((text) => text.trim())
    .filter(Boolean)
    .join('\n\n');
}

function maySelectModel(settings: ChatSettings, agent: AgentDefinition): boolean {
  return agent.allowLlmSelection ?? settings.allowLlmSelection;
}

/** An agent can switch the choice on or off, but only the user's list says which models are allowed. */
export function requireSelectable(settings: ChatSettings, agent: AgentDefinition, model: string): void {
  if (!maySelectModel(settings, agent)) {
    throw new DeputyError(
      'invalid-request',
      `You may not choose the model for ${agent.id} (allow_llm_selection is off). Call again without one.`,
    );
  }
  const allowed = settings.allowedModels.map((name) => name.trim());
  if (allowed.length === 0 || allowed.some((name) => name.toLowerCase() === model.toLowerCase())) return;
  throw new DeputyError(
    'invalid-request',
    `The model "${model}" is not allowed. Choose from ${allowed.join(', ')}, or call again without one.`,
  );
}

/** The most suitable agents first, so that a long list can be cut. */
export function rankAgents(registry: Registry, query = ''): AgentDefinition[] {
  const suitable = [false, true]
    .flatMap((editing) => (query.trim() ? registry.route({ prompt: query, editing }).candidates : []))
    .sort((a, b) => b.score - a.score)
    .slice(0, AGENTS_LISTED / 2)
    .flatMap((candidate) => registry.get(candidate.agent) ?? []);
  return [...new Set([...suitable, ...registry.agents])].filter((agent) => !agent.broken);
}

export function agentsAnswer(
  registry: Registry,
  settings: ChatSettings,
  models: string[],
  query?: string,
): object {
  const ranked = rankAgents(registry, query);
  const agents = ranked.slice(0, AGENTS_LISTED).map((agent) => ({
    id: agent.id,
    description: agent.description.slice(0, DESCRIPTION_CHARACTERS),
    tools: agent.tools,
    may_choose_model: maySelectModel(settings, agent),
  }));
  const choices = settings.allowedModels.length > 0 ? settings.allowedModels : models;
  return {
    agents,
    more:
      ranked.length > agents.length
        ? `${ranked.length - agents.length} more. Give a query to find them.`
        : undefined,
    models: agents.some((agent) => agent.may_choose_model) ? choices : undefined,
  };
}
