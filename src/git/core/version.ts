import { DeputyError } from '../../contract/errors';

/** Takes what `git version` printed. 2.38 brought `merge-tree --write-tree`. */
export function requireSupportedGit(printed: string): void {
  const [, major = 0, minor = 0] = (/(\d+)\.(\d+)/.exec(printed) ?? []).map(Number);
  if (major > 2 || (major === 2 && minor >= 38)) return;
  throw new DeputyError(
    'no-repository',
    `Deputy needs git 2.38 or later, and found ${printed.trim()}. Update git, then reload the window.`,
  );
}
