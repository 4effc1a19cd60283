import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';

const GIT_FOLDER = /^(\.git|git~1)[. ]*(:.*)?$/i;

/** Spells a pattern the one way: forward slashes, and no `./`, doubled or trailing slash. */
export function normalisePattern(typed: string): string {
  if (typed.length > LIMITS.scopePatternCharacters) {
    throw tooComplex(typed, `is longer than ${LIMITS.scopePatternCharacters} characters`);
  }
  const text = typed.trim().replaceAll('\\', '/');
  if (text === '') throw invalid(typed, 'is empty. Name a file, a folder or a glob such as src/**');
  if (/\p{Cc}/u.test(text)) throw invalid(typed, 'holds a control character. Give one pattern an entry');
  if (text.startsWith('!')) throw invalid(typed, 'is a negation. List the paths to include instead');
  refuseAbsolute(typed, text);
  if ((text.match(/\*+/g)?.length ?? 0) > LIMITS.scopePatternStars) {
    throw tooComplex(typed, `has more than ${LIMITS.scopePatternStars} stars`);
  }
  const path = namesOf(text).join('/');
  if (path === '') return '**';
  // `packages/*/` names folders, so it means what is in them.
  return text.endsWith('/') && hasWildcard(path) && !path.endsWith('**') ? `${path}/**` : path;
}

/** The brace-free patterns that `pattern` stands for, as segments in which `**` only stands alone. */
export function expandPattern(pattern: string, room: number): string[][] {
  const spend = (count: number): void => {
    if (count > room) {
      throw tooComplex(pattern, `takes the scope past ${LIMITS.scopeAlternatives} alternatives`);
    }
  };
  const product = (heads: string[], tails: string[]): string[] => {
    spend(heads.length * tails.length);
    return heads.flatMap((head) => tails.map((tail) => head + tail));
  };

  const alternatives: string[][] = [];
  for (const text of expandBraces(pattern, product)) {
    refuseAbsolute(pattern, text);
    const names = namesOf(text);
    if (names.length === 0) throw invalid(pattern, 'has an empty alternative. Remove the spare comma');
    if (names.includes('..')) throw invalid(pattern, 'uses "..". Scopes stay inside the workspace folder');
    if (names.some(isGitFolder)) throw invalid(pattern, 'names .git, which no task may change');
    const spellings = spellOutGlobstars(names, product);
    spend(alternatives.length + spellings.length);
    alternatives.push(...spellings.map((spelling) => spelling.split('/')));
  }
  return alternatives;
}

export function hasWildcard(text: string): boolean {
  return /[*?]/.test(text);
}

export function isGitFolder(name: string): boolean {
  return GIT_FOLDER.test(name);
}

type Product = (heads: string[], tails: string[]) => string[];

/** Braces with no comma in them, as in `{{name}}.txt`, are part of the name. */
function expandBraces(pattern: string, product: Product): string[] {
  const outer: { before: string[]; choices: string[] }[] = [];
  let current = [''];
  for (const token of pattern.match(/[{},]|[^{},]+/g) ?? []) {
    const group = outer.at(-1);
    if (token === '{') {
      outer.push({ before: current, choices: [] });
      current = [''];
    } else if (token === ',' && group) {
      group.choices = product([...group.choices, ...current], ['']);
      current = [''];
    } else if (token === '}' && group) {
      outer.pop();
      const inside = group.choices.length > 0 ? [...group.choices, ...current] : current.map((c) => `{${c}}`);
      current = product(group.before, inside);
    } else {
      current = product(current, [token]);
    }
  }
  if (outer.length > 0) throw invalid(pattern, 'has a "{" that is never closed. Add the "}"');
  return current;
}

/** Inside a name, as in `src/**.ts`, a `**` either stays in its segment or crosses several. */
function spellOutGlobstars(names: string[], product: Product): string[] {
  if (!names.some((name) => name !== '**' && name.includes('**'))) return [names.join('/')];
  let spellings = [''];
  for (const name of names) {
    const [first = '', ...rest] = /^\*{2,}$/.test(name) ? ['**'] : name.split(/\*{2,}/);
    spellings = product(spellings, [`/${first}`]);
    for (const part of rest) spellings = product(spellings, [`*${part}`, `*/**/*${part}`]);
  }
  return spellings.map((spelling) => spelling.slice(1));
}

function namesOf(text: string): string[] {
  return text.split('/').filter((name) => name !== '' && name !== '.');
}

function refuseAbsolute(pattern: string, text: string): void {
  if (/^(\/|~\/|[a-z]:)/i.test(text)) {
    throw invalid(pattern, 'is an absolute path. Write it relative to the workspace folder');
  }
}

function invalid(pattern: string, problem: string): DeputyError {
  return new DeputyError('invalid-request', `The pattern ${quoted(pattern)} ${problem}.`);
}

function tooComplex(pattern: string, problem: string): DeputyError {
  return new DeputyError('limit-exceeded', `The pattern ${quoted(pattern)} ${problem}. Use a simpler one.`);
}

function quoted(pattern: string): string {
  return JSON.stringify(pattern.length > 80 ? `${pattern.slice(0, 80)}…` : pattern);
}
