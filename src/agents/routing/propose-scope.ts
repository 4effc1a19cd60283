import { posix } from 'node:path';
import { asksForChange, clausesOf, LEADING_CHARACTERS } from './intent';

const MOST_PATTERNS = 20;
const MOST_NAMESAKES = 3;
const TEST_FILE = /(^|\/)(tests?|__tests__|specs?)\/|[._-](test|spec)\.[^/]+$|(^|\/)test_[^/]+$/;

/**
 * A starting point for the user to edit: the paths that the request names, else the files and folders
 * that its words name, else the open file's folder, else everything.
 */
export function proposeScope(prompt: string, files: string[], activeFile?: string): string[] {
  if (!asksForChange(prompt)) return [];
  const forbidden = clausesOf(prompt)
    .filter((clause) => clause.kind === 'prohibition')
    .flatMap((clause) => tokensOf(clause.text));
  const tokens = tokensOf(prompt).filter((token) => !forbidden.includes(token.toLowerCase()));
  const namesakes = findNamesakes(tokens, files);
  const resolve = (token: string): string[] => {
    const found = namesakes.get(token.toLowerCase()) ?? [];
    const exact = found.find((path) => path === token || path === activeFile);
    if (exact) return [exact];
    if (found.length > 0) return found.length <= MOST_NAMESAKES ? found : [];
    return isNewPath(token) ? [token] : [];
  };

  const named = tokens.filter((token) => /[./]/.test(token)).flatMap(resolve);
  if (activeFile && /\b(this|current|open) (file|function|class|method|component)\b/i.test(prompt)) {
    named.push(activeFile);
  }
  const paths = named.length > 0 ? named : tokens.filter((token) => token.length > 2).flatMap(resolve);
  if (paths.length === 0) return [nearby(activeFile)];
  const all = [...new Set([...paths, ...testsOf(paths, files)])];
  return all.filter((path) => !all.some((other) => path.startsWith(`${other}/`))).slice(0, MOST_PATTERNS);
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

/** A change usually needs its tests changed too. */
function testsOf(paths: string[], files: string[]): string[] {
  const subject = (path: string): string =>
    path.slice(path.lastIndexOf('/') + 1).replace(/^test_|([._-](test|spec))?\.[^.]+$/g, '');
  const subjects = [...new Set(paths.filter((path) => posix.extname(path)).map(subject))].slice(
    0,
    MOST_PATTERNS,
  );
  return subjects.flatMap((name) => {
    const tests = files.filter(
      (file) => file.includes(name) && TEST_FILE.test(file) && subject(file) === name,
    );
    return tests.length <= MOST_NAMESAKES ? tests : [];
  });
}

function nearby(activeFile: string | undefined): string {
  const folder = posix.dirname(activeFile ?? '.');
  return folder === '.' || folder.startsWith('..') ? '**' : folder;
}
