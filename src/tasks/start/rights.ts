import type { AgentDefinition } from '../../agents/definition/definition';
import type { Registry } from '../../agents/registry';
import { commandAllowed } from '../../agents/rights/command-patterns';
import { TOOL_CLASSES, strictest } from '../../contract/agent';
import type { ToolClass } from '../../contract/agent';
import { LIMITS } from '../../contract/limits';
import type { TaskRequest } from '../../contract/task';
import type { Grant } from '../state/record';

export const READ_ONLY: Grant = { tools: ['read'], removedTools: [], approvals: 'decline', boundBy: [] };

export const asksToEdit = ({ scope, proposeScope }: TaskRequest): boolean =>
  Boolean(scope?.length || proposeScope);

/** Also true of a task that has yet to propose its scope. */
export const isEditing = ({ grant }: { grant: Grant }): boolean => grant.tools.includes('write');

export function grantFor(request: TaskRequest, editing: boolean): Grant {
  const granted: Record<ToolClass, boolean> = {
    read: true,
    exec: true,
    delegate: true,
    write: editing,
    web: request.allowExternal === true,
  };
  const tools = TOOL_CLASSES.filter((tool) => granted[tool]);
  return { tools, removedTools: [], approvals: request.approvals ?? 'run', boundBy: [] };
}

export function intersect(a: Grant, b: Grant): Grant {
  return {
    tools: a.tools.filter((tool) => b.tools.includes(tool)),
    removedTools: [...new Set([...a.removedTools, ...b.removedTools])],
    approvals: strictest(a.approvals, b.approvals),
    boundBy: [...new Set([...a.boundBy, ...b.boundBy])],
  };
}

/** What an agent may do under a grant, and so the most that it can pass on. */
export function rightsOf(grant: Grant, agent: AgentDefinition): Grant {
  const { tools, removedTools, approvals = 'run', id } = agent;
  return intersect(grant, { tools, removedTools, approvals, boundBy: [id] });
}

/** An agent's `sub_agent_approvals` binds whoever it hands work to. */
export function tightenedBy(grant: Grant, agent: AgentDefinition | undefined): Grant {
  return { ...grant, approvals: strictest(grant.approvals, agent?.approvals) };
}

export function roundsFor(
  request: Pick<TaskRequest, 'maxIterations'>,
  agent: AgentDefinition,
  editing: boolean,
): number {
  return request.maxIterations ?? agent.maxRounds ?? (editing ? LIMITS.editingRounds : LIMITS.readingRounds);
}

/** Why a command may not run. An agent that has since been removed allows nothing. */
export function commandRefusal(rights: Grant, registry: Registry, command: string): string | undefined {
  for (const id of rights.boundBy) {
    const agent = registry.get(id);
    if (agent && commandAllowed(agent, command)) continue;
    const allowed = agent?.commandPatterns?.join(', ') || 'no commands';
    return `The agent ${id} may run only ${allowed}, one at a time. Do without this command.`;
  }
  return undefined;
}

export function mayUseEditorTool(rights: Grant, registry: Registry, tool: string): boolean {
  return rights.boundBy.every((id) => registry.get(id)?.editorTools.includes(tool));
}
