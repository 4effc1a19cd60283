import { posix } from 'node:path';

const MOST_NAMED = 3;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?)\//;
/** Splits a test's name around its subject, as in test_cart.py, cart.test.js and CartTest.java. */
const TEST_NAME = /^(test_)([^.]+)(\..+)$|^()([^.]+?)((?:\..+)?[._-](?:test|spec)\.\w+|Tests?\.\w+)$/;
const SOURCE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|swift|rb|php|cs|c|cc|cpp|h|hpp|m|exs?|erl|hs|lua|dart|vue|svelte|sh)$/;

function partsOf(path: string): { before: string; subject: string; after: string } | undefined {
  const match = TEST_NAME.exec(posix.basename(path));
  const [before = '', subject = '', after = ''] = match?.slice(match[1] ? 1 : 4) ?? [];
  return match ? { before, subject, after } : undefined;
}

export function isTest(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(posix.basename(path));
}

export function isSource(path: string): boolean {
  return SOURCE.test(path) && !isTest(path);
}

function subjectOf(path: string): string {
  return partsOf(path)?.subject ?? posix.basename(path).replace(/\..*/, '');
}

function sharedFolders(a: string, b: string): number {
  const folders = new Set(posix.dirname(a).split('/'));
  return posix
    .dirname(b)
    .split('/')
    .filter((name) => folders.has(name)).length;
}

function nearestFirst(source: string, tests: string[]): string[] {
  return tests
    .map((path) => ({ path, shared: sharedFolders(source, path) }))
    .sort((a, b) => b.shared - a.shared || a.path.length - b.path.length)
    .map(({ path }) => path);
}

/** The tests named after a file. Many in one folder become one glob, which also admits a new one. */
export function testsOf(source: string, tests: string[]): string[] {
  const subject = subjectOf(source);
  const own = tests.filter((path) => path.includes(subject) && subjectOf(path) === subject);
  const [nearest] = nearestFirst(source, own);
  if (!nearest || own.length <= MOST_NAMED) return own;
  const folder = posix.dirname(nearest);
  const beside = own.filter((path) => posix.dirname(path) === folder);
  return beside.length > MOST_NAMED ? [posix.join(folder, `${subject}.*`)] : beside;
}

/** Where a first test of a source file would go, by the example of the nearest one. */
export function newTestOf(source: string, tests: string[]): string | undefined {
  const language = (path: string): string => posix.extname(path).replace(/^\.[cm]?[jt]sx?$/, '.js');
  const alike = tests.filter((path) => language(path) === language(source));
  const named = alike.filter(partsOf);
  const [example] = nearestFirst(source, named.length > 0 ? named : alike);
  if (!example) return undefined;
  const { before = '', after = posix.extname(example) } = partsOf(example) ?? {};
  const folder = posix.dirname(TEST_FOLDER.test(example) ? example : source);
  const ending = after.replace(/^\..+(?=[._-](test|spec)\.\w+$)/, '');
  return posix.join(folder, `${before}${subjectOf(source)}${ending}`);
}
