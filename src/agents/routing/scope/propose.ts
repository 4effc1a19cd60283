import { posix } from 'node:path';
import type { Repository } from '../../../git/core/repository';
import { unique } from '../../definition/spelling';
import { asksForChange, clausesOf, LEADING_CHARACTERS, mayAskForChange } from '../intent';
import { filesMentioning, termsIn } from './mentions';
import type { Mention } from './mentions';
import { isSource, isTest, newTestOf, testsOf } from './tests';

const MOST_PATTERNS = 20;
const MOST_NAMESAKES = 3;
const MOST_MENTIONING = 4;
/** A file is taken if it scores this share of the best one's score. */
const CLOSE_TO_BEST = 0.5;
const EXAMPLE = /(^|\/)(example|sample|demo|fixture)s?\//;

/** A workspace folder's repository and the paths of its files. */
export interface Project {
  repository: Repository;
  files: string[];
}

/** The paths that a request spells out, and the files and folders that its other words name. */
function pathsIn(
  prompt: string,
  files: string[],
  activeFile?: string,
): { spelled: string[]; hinted: string[] } {
  const forbidden = clausesOf(prompt)
    .filter((clause) => clause.kind === 'prohibition')
    .flatMap((clause) => tokensOf(clause.text));
  const tokens = tokensOf(prompt).filter((token) => !forbidden.includes(token.toLowerCase()));
  const owners = tokens.flatMap((token) => /^[A-Z]\w+(?=[.#]\w+\()/.exec(token)?.[0] ?? []);
  const namesakes = findNamesakes([...tokens, ...owners, 'readme'], files);
  const resolve = (token: string): string[] => {
    const found = namesakes.get(token.toLowerCase()) ?? [];
    const exact = found.find((path) => path === token || path === activeFile);
    if (exact) return [exact];
    if (found.length > 0) return found.length <= MOST_NAMESAKES ? found : [];
    return isNewPath(token) ? [token] : [];
  };
  const spelled = tokens.filter((token) => /[./]/.test(token)).flatMap(resolve);
  if (activeFile && /\b(this|current|open) (file|function|class|method|component)\b/i.test(prompt)) {
    spelled.push(activeFile);
  }
  // "Option.env()" names its class, and the docs are as often in the README as in their folder.
  const hinted = [...tokens, ...owners, ...(/\bdoc(s|umentation)\b/i.test(prompt) ? ['readme'] : [])]
    .filter((token) => token.length > 2)
    .flatMap(resolve)
    .filter((path) => !EXAMPLE.test(path) || /\b(example|sample|demo|fixture)/i.test(prompt));
  return { spelled, hinted };
}

function best(mentions: Mention[]): string[] {
  const least = (mentions[0]?.score ?? 0) * CLOSE_TO_BEST;
  return mentions.flatMap(({ path, score }) => (score >= least ? path : [])).slice(0, MOST_MENTIONING);
}

/** Source files such as suggestSimilar.js for "suggestions", by a word that few of them have in their name. */
function namedAfterWords(prompt: string, files: string[]): string[] {
  const compounds = files.filter(
    (path) => /[a-z][A-Z_-][^/]*$/.test(path) && isSource(path) && !EXAMPLE.test(path),
  );
  return termsIn(prompt).words.flatMap((root) => {
    const word = new RegExp(`[/_-]${root}[^/]*$`);
    const found = compounds.filter((path) => word.test(`/${path}`.replace(/[A-Z]/g, '_$&').toLowerCase()));
    return found.length <= MOST_NAMESAKES ? found : [];
  });
}

/** With `mayAdd`, a source file that has no test gets a place for one. */
export function withTests(paths: string[], files: string[], mayAdd: boolean): string[] {
  const tests = files.filter(isTest);
  const theirs = paths
    .filter(isSource)
    .slice(0, MOST_PATTERNS)
    .flatMap((source) => {
      const own = testsOf(source, tests);
      return own.length > 0 || !mayAdd ? own : (newTestOf(source, tests) ?? []);
    });
  const all = unique([...paths, ...theirs]);
  const covers = (other: string, path: string): boolean =>
    other !== path && path.startsWith(other.endsWith('*') ? other.slice(0, -1) : `${other}/`);
  return all.filter((path) => !all.some((other) => covers(other, path)));
}

/** The files that a request is about, whatever it asks for. Empty when nothing in it points anywhere. */
export async function filesConcerned(
  { repository, files }: Project,
  prompt: string,
  activeFile?: string,
): Promise<string[]> {
  const { spelled, hinted } = pathsIn(prompt, files, activeFile);
  const wantsTest = /\btests?\b/i.test(prompt);
  if (spelled.length > 0) return withTests(spelled, files, wantsTest).slice(0, MOST_PATTERNS);
  const mentions = await filesMentioning(repository, prompt, files.length);
  // Ordinary words occur everywhere, so alone they only add to a source file that the request names.
  const isAboutCode = hinted.some(isSource) || mentions.some(({ path, named }) => named && isSource(path));
  const found = isAboutCode
    ? [isSource, isTest].flatMap((is) => best(mentions.filter(({ path }) => is(path))))
    : [];
  const titled = isAboutCode ? namedAfterWords(prompt, files) : [];
  return withTests([...hinted, ...found, ...titled], files, wantsTest).slice(0, MOST_PATTERNS);
}

/** The existing source files that a text names, or that use its code names. A model may have written the text. */
export async function sourcesNamedIn({ repository, files }: Project, text: string): Promise<string[]> {
  const mentions = await filesMentioning(repository, text, files.length);
  const using = best(mentions.filter(({ path, named }) => named && isSource(path)));
  const spelled = pathsIn(text, files).spelled.filter((path) => isSource(path) && files.includes(path));
  return unique([...spelled, ...using]).slice(0, MOST_MENTIONING);
}

/** For a change that follows a report: the existing files that it cites or names, and their tests. */
export function scopeAfterReport(files: string[], cited: string[], summary: string): string[] {
  const named = [...cited, ...pathsIn(summary, files).spelled];
  const existing = named.filter((path) => files.includes(path) && !/[*?{}\\!]/.test(path));
  return withTests(existing, files, true).slice(0, MOST_PATTERNS);
}

/** A starting point for the user to edit: the files concerned, else the open file's folder, else everything. */
export async function proposeScope(project: Project, prompt: string, activeFile?: string): Promise<string[]> {
  const isSure = asksForChange(prompt);
  if (!isSure && !mayAskForChange(prompt)) return [];
  const concerned = await filesConcerned(project, prompt, activeFile);
  return concerned.length > 0 || !isSure ? concerned : [nearby(activeFile)];
}

function tokensOf(text: string): string[] {
  return text
    .slice(0, LEADING_CHARACTERS)
    .replace(/\b[a-z]{2,10}:\/\/\S+/g, ' ')
    .replaceAll('\\', '/')
    .split(/[\s,;"'`“”<>]+/)
    .filter((token) => token.length < 300)
    .map((token) => token.replace(/^\(|^\.\/|(:\d+)*[.:!?)/]*$/g, ''))
    .filter(Boolean);
}

/** For each token, the files and folders with that name or that ending. */
function findNamesakes(tokens: string[], files: string[]): Map<string, string[]> {
  const found = new Map(tokens.map((token) => [token.toLowerCase(), [] as string[]]));
  const partialPaths = [...found.keys()].filter((token) => token.includes('/'));
  const lastNames = new Set(partialPaths.map((token) => posix.basename(token)));
  const folders = new Set<string>();
  const visit = (path: string): void => {
    const slash = path.lastIndexOf('/');
    const name = path.slice(slash + 1).toLowerCase();
    found.get(name)?.push(path);
    if (name.lastIndexOf('.') > 0) found.get(name.slice(0, name.lastIndexOf('.')))?.push(path);
    if (lastNames.has(name)) {
      const whole = `/${path.toLowerCase()}`;
      for (const token of partialPaths) if (whole.endsWith(`/${token}`)) found.get(token)?.push(path);
    }
    const folder = path.slice(0, Math.max(slash, 0));
    if (!folder || folders.has(folder)) return;
    folders.add(folder);
    visit(folder);
  };
  files.forEach(visit);
  return found;
}

function isNewPath(token: string): boolean {
  const segments = token.split('/');
  if (segments.some((segment) => /^(|\.\.?|\.git|~)$|[:!{}]/i.test(segment))) return false;
  if (segments.length > 1) return /\.[a-z]\w{0,5}$|\*/.test(token);
  return /^[\w-]+\.(md|txt|json|ya?ml|toml|tsx?|py|go|rs|css|html|sh)$/.test(token);
}

function nearby(activeFile: string | undefined): string {
  const folder = posix.dirname(activeFile ?? '.');
  return folder === '.' || folder.startsWith('..') ? '**' : folder;
}
