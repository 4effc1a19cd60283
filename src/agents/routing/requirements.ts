import type { Requirements } from '../../contract/agent';
import type { Complexity } from '../definition/definition';
import { unique, wordsOf } from '../definition/spelling';
import { toolClassOf } from '../definition/tool-names';
import { clausesOf } from './intent';
import { bagFinder, phraseFinder, phraseOf } from './terms';

/** What agents declare, from a domain's phrase or a skill's bag of words to its spelling. */
export interface Vocabulary {
  domains: Map<string, string>;
  skills: Map<string, string>;
}

/** The names that a domain goes by, and the words that give it away. */
const DOMAIN_SIGNS = [
  [
    'database, db, sql',
    'sql, postgres, postgresql, mysql, sqlite, mongodb, slow query, schema change, schema migration',
  ],
  [
    'security, appsec, cybersecurity',
    'vulnerability, xss, csrf, sql injection, cve, owasp, penetration test, threat model',
  ],
  ['frontend, front end, ui', 'css, react, vue, svelte, angular, stylesheet, user interface'],
  ['backend, back end', 'endpoint, rest api, graphql, middleware'],
  [
    'devops, infrastructure',
    'docker, dockerfile, kubernetes, terraform, helm, ci pipeline, deploy, deployment',
  ],
  ['testing, qa', 'unit test, integration test, test coverage, flaky test'],
  ['documentation, docs', 'readme, changelog, docstring, user guide'],
  ['finance, financial', 'budget forecast, investment, revenue, valuation, cash flow'],
  ['legal, compliance', 'gdpr, hipaa, terms of service, privacy policy'],
  ['machine learning, ml, data science', 'neural network, training data, pytorch, tensorflow'],
  ['performance', 'latency, memory leak, bottleneck, throughput'],
].map((row) => row.map((list) => list.split(', ').map(phraseOf)));

const TOOL_SIGNS = {
  exec: /^(re-?run|run|execute|benchmark|reproduce)\b(?! an? .{0,20}(review|audit|analysis))/,
  web: /\b(search|browse|check|on|from) the (web|internet)\b(?! (app|server|client|page|ui|socket|worker))|\b(search|look( \S+){0,3} up|research) online\b|\bweb search for\b|^(fetch|read|summari[sz]e|open|browse) https?:/,
};

/** Security audits, financial decisions, production deployments and the deletion of data. */
const NEEDS_VALIDATION = [
  /\bsecurity (audit|review|assessment)|\b(audit|review|scan)\b.{0,60}\b(security|vulnerabilit)|\bpen(etration )?test/,
  /\bfinancial (decision|advice|transaction)|^(approve|authori[sz]e|decide|issue|transfer)\b.{0,60}\b(payments?|refunds?|budget|funds|invest\w*|loans?)\b|\bshould (we|i) invest\b/,
  /\bprod(uction)? (deploy|release|rollout)|\b(deploy|release|roll out|ship|promote|push)\b.{0,60}\b(to|in|on|into) prod(uction)?\b/,
  /\bdata deletion\b|\b(delete|purge|wipe|erase|drop|truncate)( (?!from|in|to|that|and|for)\S+){0,4} (data|records|rows|tables?|databases?|accounts|backups?)\b/,
];

/** Only upward: a wrong guess of "simple" would cut a task off after a minute. */
const COMPLEXITY_SIGNS: [Complexity, RegExp][] = [
  ['very_complex', /\b(rewrite|re-?architect|redesign|migrate|port) (the |our )?(whole|entire)\b/],
  [
    'complex',
    /\b(re-?architect|redesign|overhaul)\b|\b(across|throughout) the (whole |entire )?(codebase|repo|project)|\b(whole|entire) (codebase|repo|project)/,
  ],
];

/** The clauses that ask for something. "Do not deploy" needs no deployment. */
export function wishesOf(prompt: string): string[] {
  return clausesOf(prompt)
    .filter(({ kind }) => kind !== 'prohibition')
    .map(({ text }) => text);
}

function infer(wishes: string[], vocabulary: Vocabulary): Requirements {
  const holds = phraseFinder(wishes.join('\n'));
  const implied = DOMAIN_SIGNS.filter((row) => row.flat().some(holds)).flatMap(([names = []]) => names);
  const among = (words: Map<string, string>, isMeant: (key: string) => boolean): string[] =>
    [...words]
      .filter(([key]) => isMeant(key))
      .map(([, word]) => word)
      .slice(0, 20);
  const says = (sign: RegExp): boolean => wishes.some((wish) => sign.test(wish));
  return {
    domains: among(vocabulary.domains, (phrase) => holds(phrase) || implied.includes(phrase)),
    skills: among(vocabulary.skills, bagFinder(wishes)),
    tools: Object.entries(TOOL_SIGNS)
      .filter(([, sign]) => says(sign))
      .map(([tool]) => tool),
    complexity: COMPLEXITY_SIGNS.find(([, sign]) => says(sign))?.[0],
  };
}

/** Given requirements are taken as they are, except that silence does not waive validation. */
export function settleRequirements(
  wishes: string[],
  given: Requirements | undefined,
  editing: boolean,
  vocabulary: Vocabulary,
): Requirements {
  const isGiven = given !== undefined && Object.values(given).some((value) => value !== undefined);
  const {
    domains = [],
    skills = [],
    tools = [],
    constraints = [],
    complexity,
  } = isGiven ? given : infer(wishes, vocabulary);
  const stated = isGiven
    ? [...domains, ...skills, ...constraints].map((word) => wordsOf(word).join(' '))
    : [];
  const needsWrite = editing && !tools.some((tool) => toolClassOf(tool) === 'write');
  return {
    domains: unique(domains),
    skills: unique(skills),
    tools: unique(needsWrite ? [...tools, 'write'] : tools),
    constraints,
    ...(complexity && { complexity }),
    requiresValidation:
      given?.requiresValidation ??
      [...wishes, ...stated].some((text) => NEEDS_VALIDATION.some((sign) => sign.test(text))),
  };
}
