import { TOOL_CLASSES, type Requirements, type Route } from '../../contract/agent';
import { BUILT_IN } from '../definition/built-in';
import { COMPLEXITIES, toComplexity, type AgentDefinition } from '../definition/definition';
import { fitter, profileOf, reasonsFor, type Fit, type Profile } from './fit';
import { classifyWork } from './intent';
import { RelevanceIndex, type Relevance } from './relevance';
import { settleRequirements, wishesOf, type Vocabulary } from './requirements';
import { bagOf, phraseOf } from './terms';
import { triggersFor } from './triggers';

export interface Routing extends Route {
  requirements: Requirements;
  warnings: string[];
  /** Absent when no agent suits, and the fallback strategy decides. */
  best?: string;
  /** One line. */
  why: string;
}

export interface Question {
  prompt: string;
  from?: AgentDefinition;
  requirements?: Requirements;
  editing: boolean;
  exclude: string[];
}

interface Ranked extends Fit {
  relevance?: Relevance;
  suits: boolean;
}

/** Who takes work that calls for no specialist, the least able first. */
const GENERALISTS = ['explorer', 'investigator', 'implementer'];

/** Chooses an agent for a task without asking a model. */
export class Router {
  private readonly profiles: Profile[];
  private readonly vocabulary: Vocabulary;
  private readonly index: RelevanceIndex;

  constructor(agents: AgentDefinition[]) {
    const spellings = (words: string[], keyOf: (word: string) => string): Map<string, string> =>
      new Map(words.map((word) => [keyOf(word), word]));
    const usable = agents.filter((agent) => !agent.broken);
    this.profiles = usable.map(profileOf);
    this.index = new RelevanceIndex(usable);
    this.vocabulary = {
      domains: spellings(
        usable.flatMap(({ domains }) => domains),
        phraseOf,
      ),
      skills: spellings(
        usable.flatMap(({ skills }) => skills),
        bagOf,
      ),
    };
  }

  route(question: Question): Routing {
    const { prompt, from, editing, exclude } = question;
    const wishes = wishesOf(prompt);
    const requirements = settleRequirements(wishes, question.requirements, editing, this.vocabulary);
    const { domains = [], skills = [] } = requirements;
    const fitOf = fitter(requirements, wishes, editing);
    const current = from && fitOf(profileOf(from));
    const isFree = ({ agent, conflict }: Fit): boolean =>
      !agent.broken &&
      !conflict &&
      !exclude.includes(agent.id) &&
      (!editing || agent.tools.includes('write'));
    const others = this.profiles
      .filter(({ agent }) => mayHandOver(from, agent))
      .map(fitOf)
      .filter(isFree);
    const triggers = triggersFor(requirements, current, others);

    const relevance = this.index.rank([...domains, ...skills, ...wishes].join('\n'));
    const asked = question.requirements && this.index.rank([...domains, ...skills].join('\n'));
    const needsSpecialist =
      question.requirements !== undefined &&
      (domains.length > 0 || (skills.length > 0 && exclude.length > 0));
    const mustLeave =
      current !== undefined &&
      (!isFree(current) || triggers.some((trigger) => trigger !== 'validation_required'));
    const isClear =
      editing || mustLeave || (requirements.tools ?? []).length > 0 || classifyWork(prompt) !== 'unknown';
    const generalist = GENERALISTS.find((id) => others.some((fit) => fit.agent.id === id && isAble(fit)));
    const suits = (fit: Fit): boolean => {
      const { id, source } = fit.agent;
      if (!isAble(fit)) return false;
      if (fit.has.domains.length + fit.has.skills.length > 0) return true;
      if (needsSpecialist) return source !== BUILT_IN && asked?.get(id)?.convincing === true;
      if (relevance.get(id)?.convincing) return true;
      return mustLeave && current
        ? makesUpFor(fit, current) || id === generalist
        : isClear && id === generalist;
    };
    const rank = (fit: Fit): Ranked => ({
      ...fit,
      relevance: relevance.get(fit.agent.id),
      suits: suits(fit),
    });
    const ranked = others.map(rank).sort(byMerit);
    const own = current && isFree(current) && isAble(current) ? rank(current) : undefined;

    const rival = ranked.find((fit) => fit.suits);
    const best = own && keeps(own, rival, triggers) ? own : rival;
    const listed = own && best === own ? [own, ...ranked].sort((a, b) => b.score - a.score) : ranked;
    return {
      triggers,
      candidates: listed
        .filter((fit) => fit === best || fit.score > 0 || fit.relevance)
        .map((fit) => ({ agent: fit.agent.id, score: fit.score, reasons: explain(fit) })),
      requirements,
      warnings: warningsFor(requirements, best ?? current),
      best: best?.agent.id,
      why: best ? whyChosen(best, best === own) : whyNobody(requirements, from),
    };
  }
}

function mayHandOver(from: AgentDefinition | undefined, to: AgentDefinition): boolean {
  if (!from) return true;
  const { enabled, allowedTargets } = from.delegation;
  return from.id !== to.id && enabled && (allowedTargets?.includes(to.id) ?? true);
}

function isAble({ lacks, tooComplex }: Fit): boolean {
  return lacks.tools.length === 0 && !tooComplex;
}

/** Whether an able agent was declared for what the current one cannot do, or was chosen to stand in for it. */
function makesUpFor({ agent }: Fit, current: Fit): boolean {
  if (current.agent.delegation.allowedTargets) return true;
  const declaresTools = agent.source !== BUILT_IN && agent.tools.length < TOOL_CLASSES.length;
  return (
    (current.tooComplex && agent.maxComplexity !== undefined) ||
    (current.lacks.tools.length > 0 && declaresTools)
  );
}

/** The current agent keeps the work unless a trigger fires and someone is at least as good. */
function keeps(own: Ranked, rival: Ranked | undefined, triggers: string[]): boolean {
  if (triggers.length === 0) return true;
  const isOutOfField = triggers.includes('domain_mismatch') && own.has.domains.length === 0;
  if (!rival) return !isOutOfField;
  if (isOutOfField) return false;
  return rival.score < own.score || (rival.score === own.score && rival.agent.source === BUILT_IN);
}

function byMerit(a: Ranked, b: Ranked): number {
  const weight = ({ relevance }: Ranked): number => (relevance?.convincing ? relevance.score : 0);
  const isOwn = ({ agent }: Ranked): number => Number(agent.source !== BUILT_IN);
  return (
    b.score - a.score ||
    Number(b.suits) - Number(a.suits) ||
    weight(b) - weight(a) ||
    isOwn(b) - isOwn(a) ||
    (b.relevance?.score ?? 0) - (a.relevance?.score ?? 0)
  );
}

function explain(fit: Ranked): string[] {
  const { relevance, lacks, tooComplex, agent } = fit;
  return [
    ...reasonsFor(fit),
    ...(relevance ? [`matches "${relevance.words.join('", "')}"`] : []),
    ...lacks.tools.map((tool) => `lacks the tool ${tool}`),
    ...(tooComplex ? [`takes only ${agent.maxComplexity} work`] : []),
  ];
}

function whyChosen(fit: Ranked, isCurrent: boolean): string {
  const reasons = explain(fit.relevance?.convincing ? fit : { ...fit, relevance: undefined });
  const isSpecific = fit.score > fit.has.tools.length || fit.relevance?.convincing;
  if (isSpecific) return `${fit.agent.id}: ${reasons.join(', ')}`;
  if (isCurrent) return `${fit.agent.id} can do this itself`;
  return `${fit.agent.id} can do this, and no specialist matches better`;
}

function whyNobody(
  { domains = [], skills = [], tools = [] }: Requirements,
  from: AgentDefinition | undefined,
): string {
  const needs = [...domains, ...skills, ...tools].join(', ');
  const limited = from && (!from.delegation.enabled || from.delegation.allowedTargets);
  const nobody = limited ? `No agent that ${from.id} may hand over to` : 'No agent';
  return needs ? `${nobody} offers ${needs}.` : `${nobody} matches the request.`;
}

function warningsFor({ complexity }: Requirements, taker: Fit | undefined): string[] {
  const warnings = taker?.lacks.skills.length
    ? [`${taker.agent.id} does not list the skill ${taker.lacks.skills.join(', ')}.`]
    : [];
  if (complexity && !toComplexity(complexity))
    warnings.push(`The complexity "${complexity}" is ignored. Use ${COMPLEXITIES.join(', ')}.`);
  return warnings;
}
