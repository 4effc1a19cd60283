import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';

/** Real paths. */
export interface Checkout {
  root: string;
  gitDir: string;
  commonDir: string;
  /** Where Deputy keeps its state, which need not exist yet. */
  stateDir: string;
}

/** The checkout that holds a folder. Reads files only, so activation starts no git. */
export async function findCheckout(folder: string): Promise<Checkout | undefined> {
  try {
    const found = await findGitDir(await realpath(folder));
    if (!found) return undefined;
    const gitDir = await realpath(found.gitDir);
    const common = await readFile(join(gitDir, 'commondir'), 'utf8').catch(() => '.');
    const commonDir = await realpath(resolve(gitDir, common.trim()));
    return { root: found.root, gitDir, commonDir, stateDir: join(commonDir, 'deputy') };
  } catch {
    // The folder, or the repository that its `.git` file points to, is gone.
    return undefined;
  }
}

export async function findStateDir(folder: string): Promise<string | undefined> {
  return (await findCheckout(folder))?.stateDir;
}

async function findGitDir(root: string): Promise<{ root: string; gitDir: string } | undefined> {
  const dotGit = join(root, '.git');
  const pointer = await readFile(dotGit, 'utf8').catch(() => '');
  if (pointer.startsWith('gitdir:'))
    return { root, gitDir: resolve(root, pointer.slice('gitdir:'.length).trim()) };
  if (await stat(join(dotGit, 'HEAD')).catch(() => undefined)) return { root, gitDir: dotGit };
  return dirname(root) === root ? undefined : findGitDir(dirname(root));
}
