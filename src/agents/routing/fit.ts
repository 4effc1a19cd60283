import type { Requirements } from '../../contract/agent';
import { COMPLEXITIES, toComplexity, type AgentDefinition } from '../definition/definition';
import { wordsOf } from '../definition/spelling';
import { editorToolsNamed, singleToolOf, toolClassOf } from '../definition/tool-names';
import { toolsDeniedBy } from '../rights/tool-grants';
import { bagOf, phraseFinder, phraseOf } from './terms';

const POINTS = { domains: 3, skills: 2, tools: 1 };
type Need = keyof typeof POINTS;

/** An agent, with its words in the form in which they are compared. */
export interface Profile {
  agent: AgentDefinition;
  domains: Set<string>;
  skills: Set<string>;
  limitations: { text: string; subject: string; tools: string[] }[];
}

/** How one agent meets one task. */
export interface Fit {
  agent: AgentDefinition;
  score: number;
  has: Record<Need, string[]>;
  lacks: Record<Need, string[]>;
  /** The limitation that rules it out. */
  conflict?: string;
  tooComplex: boolean;
}

const NEGATION = /^(no|never|not|cannot|can t|do not|don t|does not|must not|avoid) /;
const DELETES_FILES =
  /^(delete|remove)( (?!from|in|of)\S+){0,4} (files?|folders?|director(y|ies))\b|^delete (the )?\S+\.\w{1,5}$/;

export function profileOf(agent: AgentDefinition): Profile {
  const limitations = agent.limitations.map((text) => {
    const words = wordsOf(text).join(' ');
    return {
      text,
      subject: NEGATION.test(words) ? phraseOf(words.replace(NEGATION, '')) : '',
      tools: toolsDeniedBy(text),
    };
  });
  return {
    agent,
    domains: new Set(agent.domains.map(bagOf)),
    skills: new Set(agent.skills.map(bagOf)),
    limitations,
  };
}

function hasTool(agent: AgentDefinition, name: string): boolean {
  const tool = toolClassOf(name);
  if (!tool) return editorToolsNamed(name, agent.editorTools).length > 0;
  return agent.tools.includes(tool) && !agent.removedTools.includes(singleToolOf(name) ?? '');
}

/** Works out the task's side once, for any number of agents. */
export function fitter(
  requirements: Requirements,
  wishes: string[],
  editing: boolean,
): (profile: Profile) => Fit {
  const { domains = [], skills = [], tools = [], constraints = [] } = requirements;
  const bags = new Map([...domains, ...skills].map((word) => [word, bagOf(word)]));
  const demands = constraints.map((constraint) => constraint.replace(/^(requires?|needs?)[\s_-]+/i, ''));
  const demanded = new Set([...domains, ...skills, ...tools, ...demands].map(phraseOf));
  const mentions = phraseFinder(wishes.join('\n'));
  const deletes = editing && wishes.some((wish) => DELETES_FILES.test(wish));
  const used = [...tools, ...demands.filter(toolClassOf), ...(deletes ? ['delete_file'] : [])];
  const level = COMPLEXITIES.findIndex((each) => each === toComplexity(requirements.complexity));

  return ({ agent, ...profile }) => {
    const sort = (wanted: boolean): Record<Need, string[]> => ({
      domains: domains.filter((word) => profile.domains.has(bags.get(word) ?? '') === wanted),
      skills: skills.filter((word) => profile.skills.has(bags.get(word) ?? '') === wanted),
      tools: tools.filter((name) => hasTool(agent, name) === wanted),
    });
    const has = sort(true);
    const conflict = profile.limitations.find(({ subject, tools: denied }) => {
      if (denied.length === 0) return subject !== '' && (demanded.has(subject) || mentions(subject));
      const blocks = (name: string): boolean =>
        !hasTool(agent, name) && denied.some((each) => toolClassOf(each) === toolClassOf(name));
      return (subject !== '' && demanded.has(subject)) || used.some(blocks);
    });
    return {
      agent,
      score:
        has.domains.length * POINTS.domains +
        has.skills.length * POINTS.skills +
        has.tools.length * POINTS.tools,
      has,
      lacks: sort(false),
      conflict: conflict?.text,
      tooComplex: agent.maxComplexity !== undefined && level > COMPLEXITIES.indexOf(agent.maxComplexity),
    };
  };
}

export function reasonsFor({ has }: Fit): string[] {
  return (Object.keys(POINTS) as Need[]).flatMap((need) =>
    has[need].map((word) => `${need.slice(0, -1)} ${word} (+${POINTS[need]})`),
  );
}
