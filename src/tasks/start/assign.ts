import type { AgentDefinition } from '../../agents/definition/definition';
import type { Registry } from '../../agents/registry';
import type { Requirements } from '../../contract/agent';
import { DeputyError } from '../../contract/errors';
import type { TaskRequest } from '../../contract/task';

const AGENTS_NAMED = 30;

/** Who takes a request first, and why. */
export interface FirstAgent {
  agent: AgentDefinition;
  from?: AgentDefinition;
  reason: string;
  requirements: Requirements;
  needsValidation: boolean;
  /** The user must agree before it starts. */
  ask: boolean;
  notices: string[];
  /** Shown as a notification, when the choice may surprise the user. */
  announcement?: string;
}

export function requireAgent(registry: Registry, id: string): AgentDefinition {
  const agent = registry.get(id);
  if (agent?.broken) {
    throw new DeputyError(
      'unknown-agent',
      `The definition of ${agent.id} (${agent.source}) cannot be read, so it cannot take a task. Mend it, or choose another agent.`,
    );
  }
  if (agent) return agent;
  const known = registry.agents.slice(0, AGENTS_NAMED).map((each) => each.id);
  const more = registry.agents.length > known.length ? ' and more in the Agents view' : '';
  throw new DeputyError(
    'unknown-agent',
    `There is no agent "${id}". Choose from ${known.join(', ')}${more}.`,
  );
}

function requireTarget(from: AgentDefinition, to: AgentDefinition): void {
  const { enabled, allowedTargets } = from.delegation;
  if (from.id === to.id || (enabled && (allowedTargets?.includes(to.id) ?? true))) return;
  const rule = enabled
    ? `may delegate only to ${allowedTargets?.join(', ') || 'nobody'}`
    : 'may not delegate';
  throw new DeputyError(
    'invalid-request',
    `${from.id} ${rule} (${from.source}), so ${to.id} cannot take this.`,
  );
}

function requireWriter(agent: AgentDefinition): void {
  if (agent.tools.includes('write')) return;
  throw new DeputyError(
    'invalid-request',
    `${agent.id} cannot edit files, and this task has an edit scope. Leave the scope out, or choose another agent, such as implementer.`,
  );
}

export function assign(registry: Registry, request: TaskRequest, editing: boolean): FirstAgent {
  const stated = request.from === undefined ? undefined : requireAgent(registry, request.from);
  const from = stated ?? registry.lead;
  const { prompt, requirements: given } = request;
  const routing = registry.route({ prompt, from: from?.id, requirements: given, editing });
  const { requirements, triggers } = routing;
  const needsValidation = triggers.includes('validation_required');
  const common = { from, requirements, needsValidation };

  if (request.agent !== undefined) {
    const agent = requireAgent(registry, request.agent);
    if (stated) requireTarget(stated, agent);
    if (editing) requireWriter(agent);
    return { ...common, agent, reason: 'Named in the request', ask: false, notices: [] };
  }

  if (from && !from.delegation.enabled) {
    if (editing) requireWriter(from);
    return {
      ...common,
      agent: from,
      reason: `${from.id} may not hand over`,
      ask: false,
      notices: routing.warnings,
    };
  }

  const { fallbackStrategy, requireConfirmation } = registry.policy;
  const best = routing.best === undefined ? undefined : registry.get(routing.best);
  if (best) {
    const handsOver = from !== undefined && from.id !== best.id && triggers.length > 0;
    const reason = triggers.length > 0 ? `${triggers.join(', ')}: ${routing.why}` : routing.why;
    const announcement = handsOver ? `${from.id} hands this over to ${best.id} (${reason})` : undefined;
    return {
      ...common,
      agent: best,
      reason,
      ask: handsOver && (requireConfirmation || !from.delegation.autoDelegate),
      notices: [...(announcement ? [announcement] : []), ...routing.warnings],
      announcement: from?.delegation.notifyUser ? announcement : undefined,
    };
  }

  if (fallbackStrategy === 'fail') {
    throw new DeputyError(
      'unknown-agent',
      `No agent suits this request, and fallback_strategy is "fail". ${routing.why} Name an agent, or add one that fits.`,
    );
  }
  const agent = registry.fallback(editing);
  if (editing) requireWriter(agent);
  const reason = `No agent suits this request, so the built-in ${agent.id} takes it.`;
  const ask = fallbackStrategy === 'ask';
  const notices = [reason, ...routing.warnings];
  return { ...common, agent, reason, ask, notices, announcement: ask ? undefined : reason };
}
