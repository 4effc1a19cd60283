import { LIMITS } from '../../contract/limits';
import { builtInAgents, IMPLEMENTER } from '../definition/built-in';
import { describeProblem, type AgentDefinition, type Problem } from '../definition/definition';
import { toId, unique } from '../definition/spelling';
import type { Entry } from './agent-file';

const PROBLEMS_PER_AGENT = 20;
const SEVERITIES: Problem['severity'][] = ['error', 'warning', 'info'];
const NO_IMPLEMENTER = `"${IMPLEMENTER}" takes every edit that no other agent suits, but this one cannot write, so those edits are refused. Add "write" to its tools, or give it another name.`;

export interface Roster {
  agents: AgentDefinition[];
  problems: Problem[];
  /** By `toId` of an id, a name or a path's id. */
  byName: Map<string, AgentDefinition>;
}

/** Settles ids among sources, given from first to last. The root file's entry is never crowded out. */
export function settleRoster(sources: Entry[][], root?: Entry): Roster {
  const holders = new Map<string, Entry>(
    builtInAgents().map((agent) => [agent.id, { agent, line: 1, problems: [] }]),
  );
  const unowned: Problem[] = [];
  const problemAt = ({ agent, line }: Entry, severity: Problem['severity'], message: string): Problem => ({
    file: agent.source,
    line,
    severity,
    message,
  });

  let room: number = LIMITS.agents;
  for (const entries of sources) {
    const own = new Set<string>();
    const named = new Set(entries.map((entry) => toId(entry.agent.id)));
    for (const entry of entries) {
      if (room-- === 0)
        unowned.push(
          problemAt(
            entry,
            'error',
            `There are more than ${LIMITS.agents} agents. This one and those after it are not loaded.`,
          ),
        );
      if (room < 0 && entry !== root) continue;
      const problems = [...entry.problems];
      let { id } = entry.agent;
      if (own.has(toId(id))) {
        const twin = holders.get(toId(id))?.agent.source;
        id = freeId(entry, (key) => named.has(key) || holders.has(key));
        problems.push(
          problemAt(
            entry,
            'warning',
            `"${entry.agent.id}" is also defined in ${twin}, so this agent is "${id}". Give it a name of its own.`,
          ),
        );
      }
      const replaced = holders.get(toId(id));
      if (replaced) {
        unowned.push(...replaced.problems);
        problems.push(
          problemAt(entry, 'info', `"${id}" replaces the agent of that id from ${replaced.agent.source}.`),
        );
      }
      if (toId(id) === IMPLEMENTER && !entry.agent.tools.includes('write'))
        problems.push(problemAt(entry, 'warning', NO_IMPLEMENTER));
      own.add(toId(id));
      holders.set(toId(id), { ...entry, problems, agent: { ...entry.agent, id } });
    }
  }

  const settled = [...holders.values()];
  const byName = new Map<string, AgentDefinition>();
  for (const nameOf of [
    (entry: Entry) => entry.pathId,
    ({ agent }: Entry) => agent.name,
    ({ agent }: Entry) => agent.id,
  ]) {
    for (const entry of settled) byName.set(toId(nameOf(entry) ?? entry.agent.id), entry.agent);
  }
  for (const entry of settled) {
    const { agent } = entry;
    const targets = agent.delegation.allowedTargets;
    const missing = targets?.filter((target) => !byName.has(toId(target))) ?? [];
    if (missing.length > 0)
      entry.problems.push(
        problemAt(
          { ...entry, line: entry.targetsLine ?? entry.line },
          'info',
          `${agent.id} may delegate to agents that do not exist: ${missing.slice(0, 10).join(', ')}.`,
        ),
      );
    const allowedTargets = targets && unique(targets.map((target) => byName.get(toId(target))?.id ?? target));
    agent.delegation = { ...agent.delegation, allowedTargets };
    entry.problems = SEVERITIES.flatMap((severity) =>
      entry.problems.filter((problem) => problem.severity === severity),
    ).slice(0, PROBLEMS_PER_AGENT);
    agent.problems = entry.problems.map(describeProblem);
  }
  return {
    agents: settled.map(({ agent }) => agent),
    problems: [...settled.flatMap(({ problems }) => problems), ...unowned],
    byName,
  };
}

function freeId({ agent, pathId }: Entry, isTaken: (key: string) => boolean): string {
  if (pathId && !isTaken(toId(pathId))) return pathId;
  // An id is cut at 100 characters, which must leave room for the number.
  const stem = agent.id.slice(0, 90);
  let number = 2;
  while (isTaken(toId(`${stem}-${number}`))) number++;
  return `${stem}-${number}`;
}
