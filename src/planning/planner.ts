import { classifyWork } from '../agents/routing/intent';
import type { Work } from '../agents/routing/intent';
import { proposeScope } from '../agents/routing/scope/propose';
import { codeOf, messageOf, parseRequest } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { promptSchema } from '../contract/task';
import type { Step } from '../contract/task';
import { label } from '../contract/wording';
import { askStructured } from '../models/ask-for-value';
import { chooseModel } from '../models/choose-model';
import type { Model } from '../models/model';
import type { Engine } from '../tasks/engine';
import { cutEnd } from '../workers/cut';
import { frameUntrusted } from '../workers/framing';
import { describeLayout } from '../workers/layout';
import { gate, requireRunnable, rulesOf } from './gate';
import type { Rules } from './gate';
import { describeConcerned, hasSeveralParts } from './objective';
import { planSchema } from './plan-schema';
import { answering } from './runner-as-model';
import type { ProposedStep } from './plan-schema';

const AGENTS_OFFERED = 25;
const LAYOUT_CHARACTERS = 12_000;
const CONCERNED_CHARACTERS = 6_000;

export interface Plan {
  work: Work;
  steps: Step[];
  notices: string[];
}

export interface PlanOptions {
  signal?: AbortSignal;
  /** Ask the planner even for work that would be one step. */
  alwaysSplit?: boolean;
}

/** The agents that suit the objective best, after the built-in ones. */
function describeAgents({ registry }: Rules, objective: string): string {
  const ranked = [true, false].flatMap(
    (editing) => registry.route({ prompt: objective, editing }).candidates,
  );
  const ids = new Set([
    ...registry.agents.filter((agent) => agent.source === 'built-in').map((agent) => agent.id),
    ...ranked.map((candidate) => candidate.agent),
    ...registry.agents.map((agent) => agent.id),
  ]);
  return [...ids]
    .flatMap((id) => registry.get(id) ?? [])
    .filter((agent) => !agent.broken)
    .slice(0, AGENTS_OFFERED)
    .map(
      ({ id, tools, description }) =>
        `${id} (${tools.includes('write') ? 'can edit' : 'read-only'}): ${label(description)}`,
    )
    .join('\n');
}

function promptFor(objective: string, rules: Rules, layout: string, concerned: string): string {
  const coding =
    rules.policy === 'direct'
      ? 'Changes to files are never delegated here: route them "direct".'
      : 'A delegated step that changes files needs a scope: the narrowest paths or globs that cover the change and its tests. Give each independent change a step of its own, since steps with separate scopes run in parallel. Keep a change and its tests in one step, and join changes that need the same file. Name files outright, new ones too, rather than with broad globs.';
  return `Split the objective below into steps, at most ${LIMITS.planSteps} and no more than it needs, and call submit_plan.

Routes:
- delegate: a child agent does it. The child knows only its prompt and the reports of the steps that it comes after, so write the prompt to stand alone, beginning with what to do.
- direct: the user does it. Use this for work too small to be worth a child, such as a one-line change, and for work that needs the user's judgement or accounts.
- terminal: a command that is offered to the user. The project's checks run on the results anyway, so add no step for them.
- clarify: a question that the user must answer before other steps can start.

Research has an empty scope. ${coding}
Steps run in parallel unless "after" orders them. Say in "verify" how to tell that each step succeeded.

${frameUntrusted('The agents', describeAgents(rules, objective))}

${frameUntrusted("The repository's layout", layout)}

${frameUntrusted('The files that a search found for each part of the objective. They are leads, and may be wrong', concerned || 'None.')}

The objective:
${objective}`;
}

async function split(
  engine: Engine,
  objective: string,
  rules: Rules,
  signal?: AbortSignal,
): Promise<{ steps: ProposedStep[]; notices: string[] }> {
  const { model: configured, planner } = engine.settings();
  const { files } = rules;
  const concerned = await describeConcerned({ repository: engine.repository, files }, objective);
  const ask = async (model: Model): Promise<{ steps: ProposedStep[] }> =>
    askStructured({
      model: answering(engine, model),
      signal,
      traffic: engine.traffic,
      prompt: promptFor(
        objective,
        rules,
        await describeLayout(files, Math.min(LAYOUT_CHARACTERS, model.maxInputTokens)),
        cutEnd(concerned, Math.min(CONCERNED_CHARACTERS, Math.floor(model.maxInputTokens / 2))),
      ),
      tool: { name: 'submit_plan', description: 'Submits the whole plan.', schema: planSchema },
      check: ({ steps }) => gate(steps, rules).problems,
    });

  const { model, notice } = await chooseModel(engine.models, { preferred: [planner.model], configured });
  try {
    return { ...(await ask(model)), notices: notice ? [notice] : [] };
  } catch (error) {
    // A local model is often listed while its server is down.
    if (codeOf(error) !== 'no-model') throw error;
    const { model: usual } = await chooseModel(engine.models, { configured });
    if (usual.id === model.id) throw error;
    return {
      ...(await ask(usual)),
      notices: [`${model.name} could not plan, so ${usual.name} did. ${messageOf(error)}`],
    };
  }
}

async function singleStep(
  engine: Engine,
  objective: string,
  work: Work,
  rules: Rules,
): Promise<ProposedStep> {
  const step = { id: work, description: label(objective), prompt: objective, after: [] };
  if (work === 'research') return { ...step, route: 'delegate', scope: [] };
  const route = rules.policy === 'direct' ? 'direct' : 'delegate';
  const project = { repository: engine.repository, files: rules.files };
  return { ...step, route, scope: await proposeScope(project, objective) };
}

/** Starts nothing. A question or a single change costs no model request. */
export async function makePlan(
  engine: Engine,
  request: unknown,
  { signal, alwaysSplit }: PlanOptions = {},
): Promise<Plan> {
  const objective = parseRequest(promptSchema, request, 'The objective').trim();
  const rules = await rulesOf(engine);
  const work = classifyWork(objective);
  const isOneChange = work === 'coding' && (rules.policy === 'direct' || !hasSeveralParts(objective));
  const { steps, notices } =
    !alwaysSplit && (work === 'research' || isOneChange)
      ? { steps: [await singleStep(engine, objective, work, rules)], notices: [] }
      : await split(engine, objective, rules, signal);
  return { work, notices, steps: requireRunnable(gate(steps, rules)) };
}
