import type { Requirements } from '../contract/agent';
import { IMPLEMENTER } from './definition/built-in';
import type { AgentDefinition, Problem } from './definition/definition';
import type { Policy } from './definition/policy';
import { toId } from './definition/spelling';
import type { Roster } from './reading/roster';
import { Router, type Routing } from './routing/router';

export { toAgent } from './definition/definition';
export type { Routing } from './routing/router';

export interface RouteRequest {
  prompt: string;
  /** The current agent. Without one, only `validation_required` can fire. */
  from?: string;
  requirements?: Requirements;
  editing: boolean;
  /** Agents that have had the task already. */
  exclude?: string[];
}

/** The agents of one workspace folder at one moment. */
export class Registry {
  readonly agents: AgentDefinition[];
  readonly problems: Problem[];
  private router?: Router;

  constructor(
    private readonly roster: Roster,
    readonly policy: Policy,
    /** From the root AGENT.md. Requests come from it by default. */
    readonly lead?: AgentDefinition,
  ) {
    this.agents = roster.agents;
    this.problems = roster.problems;
  }

  /** Also finds an agent by its display name or its file's name, in any letter case. */
  get(id: string): AgentDefinition | undefined {
    return this.roster.byName.get(toId(id));
  }

  /** A project's agent may have taken over the built-in one's id. */
  fallback(editing: boolean): AgentDefinition {
    const agent = this.get(editing ? IMPLEMENTER : 'explorer');
    if (!agent) throw new Error('The built-in agents are missing from the roster.');
    return agent;
  }

  route({ from, exclude = [], ...request }: RouteRequest): Routing {
    this.router ??= new Router(this.agents);
    return this.router.route({ ...request, exclude, from: from === undefined ? undefined : this.get(from) });
  }

  /** In the form of a registry file, which reads back with the same rights. */
  export(): { agents: Record<string, Record<string, unknown>> } {
    return { agents: Object.fromEntries(this.agents.map((agent) => [agent.id, exported(agent)])) };
  }
}

function exported(agent: AgentDefinition): Record<string, unknown> {
  const { name, description, source, domains, skills, limitations, delegation, removedTools } = agent;
  const keptWebTool = ['web_fetch', 'web_search'].filter((tool) => !removedTools.includes(tool));
  const tools = agent.tools.flatMap((tool): string[] => {
    if (tool === 'exec') return agent.commandPatterns?.map((pattern) => `exec(${pattern})`) ?? [tool];
    return tool === 'web' && keptWebTool.length === 1 ? keptWebTool : [tool];
  });
  return {
    name,
    description,
    source,
    domains,
    skills,
    tools: [...tools, ...agent.editorTools],
    disallowed_tools:
      removedTools.length > 0 ? removedTools.map((tool) => (tool === 'search' ? 'grep' : tool)) : undefined,
    limitations,
    max_complexity: agent.maxComplexity,
    max_rounds: agent.maxRounds,
    model: agent.models.length > 0 ? agent.models : undefined,
    sub_agent_approvals: agent.approvals,
    allow_llm_selection: agent.allowLlmSelection,
    delegation: {
      enabled: delegation.enabled,
      auto_delegate: delegation.autoDelegate,
      notify_user: delegation.notifyUser,
      allowed_targets: delegation.allowedTargets,
      timeout_seconds: delegation.timeoutSeconds,
      max_retries: delegation.maxRetries,
    },
    // A Markdown file keeps its own.
    instructions: (!/\.md$/i.test(source) && agent.instructions) || undefined,
  };
}
