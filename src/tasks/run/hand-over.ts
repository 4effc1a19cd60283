import type { AgentDefinition } from '../../agents/definition/definition';
import { toolClassOf } from '../../agents/definition/tool-names';
import type { Requirements } from '../../contract/agent';
import type { Report } from '../../workers/worker';
import { isEditing, tightenedBy } from '../start/rights';
import type { Grant } from '../state/record';
import type { Attempt } from './worker-host';

type Needs = NonNullable<Report['needs']>;

/** Who makes the next attempt at a task. */
export interface NextAttempt {
  agent: AgentDefinition;
  grant: Grant;
  reason: string;
  requirements?: Requirements;
}

export function describeNeeds({ domains = [], skills = [], tools = [] }: Needs = {}): string {
  return [...domains, ...skills, ...tools].join(', ');
}

function visited({ task }: Attempt): string[] {
  return task.record.delegations.map((delegation) => delegation.to);
}

function confirm(attempt: Attempt, to: AgentDefinition, detail: string): Promise<boolean> {
  const card = {
    kind: 'hand-over',
    title: 'Hand this task over?',
    subject: `${attempt.agent.id} → ${to.id}`,
    detail,
  } as const;
  return attempt.task.permissions.confirm(card, attempt.task.signal);
}

/** The built-in agent gets no more than the one that it replaces, or failing would be a way to gain rights. */
export async function fallBack(attempt: Attempt, why: string): Promise<NextAttempt | undefined> {
  const { task, registry, agent, rights } = attempt;
  const { fallbackStrategy } = registry.policy;
  const to = registry.fallback(isEditing(task.record));
  const allowed =
    agent.delegation.enabled && agent.source !== 'built-in' && !visited(attempt).includes(to.id);
  if (!allowed || fallbackStrategy === 'fail') return undefined;
  if (fallbackStrategy === 'ask' && !(await confirm(attempt, to, why))) return undefined;
  task.tell(`${why} The built-in ${to.id} takes over.`, fallbackStrategy === 'ask' ? undefined : 'info');
  return { agent: to, grant: rights, reason: `Fallback: ${why}` };
}

function findTaker(
  attempt: Attempt,
  needs: Needs,
): { to: AgentDefinition; why: string } | { cycle?: string } {
  const { task, registry, agent } = attempt;
  const { request } = task.record;
  const question = {
    prompt: request.prompt,
    from: agent.id,
    requirements: needs,
    editing: isEditing(task.record),
  };
  const { best, triggers, why } = registry.route({ ...question, exclude: visited(attempt) });
  const to = best === undefined || visited(attempt).includes(best) ? undefined : registry.get(best);
  if (to) return { to, why: triggers.length > 0 ? `${triggers.join(', ')}: ${why}` : why };
  const earlier = registry.route({ ...question, exclude: [agent.id] }).best;
  return { cycle: earlier !== agent.id && visited(attempt).includes(earlier ?? '') ? earlier : undefined };
}

/** Finds an agent that has what a report says it needs. Returns the reason instead, if there is none. */
export async function handOver(attempt: Attempt, needs: Needs): Promise<NextAttempt | string> {
  const { task, registry, agent, rights } = attempt;
  const { grant } = task.record;
  const lacks = `${agent.id} needs ${describeNeeds(needs)}.`;
  const classes = (needs.tools ?? []).flatMap((name) => toolClassOf(name) ?? []);
  if (classes.includes('write') && !grant.tools.includes('write')) {
    return `${lacks} This task is read-only. Follow up with an edit scope.`;
  }
  const widens = classes.includes('web') && !grant.tools.includes('web');
  if (widens && task.permissions.mode(rights.approvals) === 'decline') {
    return `${lacks} The web was not granted, and requests are declined by a setting.`;
  }

  const keepsIt = widens && classes.every((each) => agent.tools.includes(each)) && !needs.domains?.length;
  if (!keepsIt && !agent.delegation.enabled) return `${lacks} It may not hand over (${agent.source}).`;
  const taker = keepsIt ? { to: agent, why: 'The user granted the web.' } : findTaker(attempt, needs);
  if (!('to' in taker)) {
    if (taker.cycle)
      return `${lacks} Handing it back to ${taker.cycle} would make a cycle, so it was refused.`;
    const nobody = `${lacks} No agent that it may hand over to has that.`;
    return (!needs.tools?.length && (await fallBack(attempt, nobody))) || nobody;
  }

  const { to, why } = taker;
  const asks = widens || registry.policy.requireConfirmation || !agent.delegation.autoDelegate;
  const detail = widens
    ? `${lacks} This grants the web and editor tools, which the task was not given.`
    : lacks;
  if (asks && !(await confirm(attempt, to, detail))) return `${lacks} Handing over to ${to.id} was declined.`;
  task.tell(
    `${lacks} ${to.id} takes over (${why})`,
    agent.delegation.notifyUser && !asks ? 'info' : undefined,
  );
  const tools = widens ? [...grant.tools, 'web' as const] : grant.tools;
  return { agent: to, grant: tightenedBy({ ...grant, tools }, agent), reason: why, requirements: needs };
}
