import { stemmer } from 'stemmer';
import type { Repository } from '../../../git/core/repository';
import { unique } from '../../definition/spelling';
import { clausesOf, LEADING_CHARACTERS } from '../intent';
import { termsOf } from '../terms';

const MOST_NAMES = 6;
const MOST_WORDS = 6;
/** A scope is proposed while the user types, so a large repository is searched for names only, and not for long. */
const MOST_FILES_FOR_WORDS = 5_000;
const SEARCH_MS = 2_000;
const REMEMBERED_MS = 30_000;
const NAME_WEIGHT = 3;

/** Written as only code is: in backticks, in camelCase or snake_case, as a call or as a --flag. */
const NAME =
  /`[^`\n]+`|(?<![\w-])--[a-z][\w-]+|\b[A-Za-z][a-z\d]*(?:[A-Z][a-z\d]+|_[A-Za-z\d]+)+\b|\b\w+(?=\(\))/g;
const ABOUT_THE_JOB = /^(tests?|bugs?|errors?|issues?|support|instead|missing|better)$/;

export interface Mention {
  path: string;
  score: number;
  /** It holds a name that the request spells as code. */
  named: boolean;
}

type Counts = Map<string, number>;

const searches = new WeakMap<Repository, { at: number; counts: Map<string, Promise<Counts>> }>();

/** How many lines of each file hold the text. Paths are relative to the workspace folder. */
async function search(repository: Repository, flag: string, text: string): Promise<Counts> {
  const args = [
    'grep',
    '--untracked',
    '--no-full-name',
    '--no-color',
    '-I',
    '-z',
    '-c',
    '-F',
    flag,
    '-e',
    text,
  ];
  const signal = AbortSignal.timeout(SEARCH_MS);
  const found = await repository
    .git(args, { cwd: repository.folder, allowExit: [1], signal })
    .catch(() => undefined);
  const records = found?.stdout.matchAll(/([^\0]+)\0(\d+)\n/g) ?? [];
  return new Map([...records].map(([, path = '', lines]) => [path, Number(lines)]));
}

function remembered(repository: Repository, flag: string, text: string): Promise<Counts> {
  let recent = searches.get(repository);
  if (!recent || Date.now() - recent.at > REMEMBERED_MS) recent = { at: Date.now(), counts: new Map() };
  searches.set(repository, recent);
  const counts = recent.counts.get(flag + text) ?? search(repository, flag, text);
  recent.counts.set(flag + text, counts);
  return counts;
}

/** The start that a word shares with its other forms: "negat" for "negated". */
function rootOf(word: string): string {
  const stem = stemmer(word);
  return word.startsWith(stem) ? stem : stem.slice(0, -1);
}

export function termsIn(request: string): { names: string[]; words: string[] } {
  const prose = request.slice(0, LEADING_CHARACTERS).replace(/\S+:\/\/\S+|\S+\/\S+/g, ' ');
  const clauses = clausesOf(prose).filter(({ kind }) => kind !== 'prohibition');
  const wished = clauses.map(({ text }) => text).join(' ');
  const names = (prose.match(NAME) ?? [])
    .flatMap((code) => code.match(/(?:--)?[A-Za-z_][\w-]{2,}/g) ?? [])
    .filter((name) => wished.includes(name.toLowerCase()));
  const words = clauses
    .flatMap(
      ({ kind, verb, text }) => (kind === 'other' ? text : text.slice(verb.length)).match(/[a-z]{4,}/g) ?? [],
    )
    .filter((word) => termsOf(word).length > 0 && !ABOUT_THE_JOB.test(word))
    .filter((word) => !names.some((name) => name.toLowerCase() === word));
  return { names: unique(names).slice(0, MOST_NAMES), words: unique(words.map(rootOf)).slice(0, MOST_WORDS) };
}

/** The files that use a request's names and words, best first. A rare term and many uses count for more. */
export async function filesMentioning(
  repository: Repository,
  request: string,
  total: number,
): Promise<Mention[]> {
  const { names, words } = termsIn(request);
  const found = await Promise.all([
    ...names.map((name) => remembered(repository, '--word-regexp', name)),
    ...(total > MOST_FILES_FOR_WORDS ? [] : words).map((word) =>
      remembered(repository, '--ignore-case', word),
    ),
  ]);
  const mentions = new Map<string, Mention>();
  for (const [index, counts] of found.entries()) {
    const named = index < names.length;
    const weight = (named ? NAME_WEIGHT : 1) * Math.log(1 + total / counts.size);
    for (const [path, lines] of counts) {
      const before = mentions.get(path) ?? { score: 0, named };
      mentions.set(path, { ...before, path, score: before.score + weight * Math.log(1 + lines) });
    }
  }
  return [...mentions.values()].sort((a, b) => b.score - a.score);
}
