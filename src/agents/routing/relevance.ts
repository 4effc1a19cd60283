import MiniSearch from 'minisearch';
import { BUILT_IN } from '../definition/built-in';
import type { AgentDefinition } from '../definition/definition';
import { unique, wordsOf } from '../definition/spelling';
import { phraseOf, termsOf } from './terms';

export interface Relevance {
  score: number;
  /** As the request spells them. */
  words: string[];
  /** More than a stray word in common. */
  convincing: boolean;
}

const MOST_TERMS = 64;
const MOST_HEADINGS = 40;
const WORDS_SHOWN = 4;

function headingsOf({ instructions }: AgentDefinition): string {
  const headings = instructions.replace(/^```[^]*?(?:^```|(?![^]))/gm, '').match(/^#{1,3} .{1,100}/gm) ?? [];
  return headings.slice(0, MOST_HEADINGS).join('\n');
}

/** BM25 over what agents say of themselves. */
export class RelevanceIndex {
  private readonly index = new MiniSearch({
    fields: ['name', 'description', 'headings'],
    tokenize: termsOf,
    processTerm: (term) => term,
    searchOptions: { boost: { name: 2, headings: 0.3 }, tokenize: (query) => query.split(' ') },
  });
  private readonly generalists: Set<string>;

  constructor(agents: AgentDefinition[]) {
    this.generalists = new Set(agents.filter(({ source }) => source === BUILT_IN).map(({ id }) => id));
    this.index.addAll(
      agents.map((agent) => ({
        id: agent.id,
        name: unique(wordsOf(`${agent.id} ${agent.name}`)).join(' '),
        description: [agent.description, ...agent.domains, ...agent.skills].join(' '),
        headings: headingsOf(agent),
      })),
    );
  }

  /** By agent id. */
  rank(text: string): Map<string, Relevance> {
    const terms = unique(termsOf(text)).slice(0, MOST_TERMS);
    const spellings = new Map(unique(wordsOf(text)).map((word) => [phraseOf(word), word]));
    // A project's own agent beats a built-in one that matches as well.
    const results = this.index.search(terms.join(' '), {
      boostDocument: (id: string) => (this.generalists.has(id) ? 0.5 : 1),
    });
    return new Map(
      results.map(({ id, score, match }) => {
        const matched = Object.entries(match);
        const described = matched.filter(([, fields]) => fields.some((field) => field !== 'headings'));
        const isNamed = matched.some(([, fields]) => fields.includes('name'));
        const convincing = isNamed || described.length >= (terms.length > 2 ? 2 : 1);
        const words = (described.length > 0 ? described : matched)
          .slice(0, WORDS_SHOWN)
          .map(([term]) => spellings.get(term) ?? term);
        return [String(id), { score, words, convincing }];
      }),
    );
  }
}
