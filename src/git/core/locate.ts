import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';

/** Where Deputy keeps this folder's state, which need not exist yet. Reads files only, so activation starts no git. */
export async function findStateDir(folder: string): Promise<string | undefined> {
  try {
    const gitDir = await findGitDir(await realpath(folder));
    if (!gitDir) return undefined;
    const common = await readFile(join(gitDir, 'commondir'), 'utf8').catch(() => '.');
    return join(await realpath(resolve(gitDir, common.trim())), 'deputy');
  } catch {
    // The folder, or the repository that its `.git` file points to, is gone.
    return undefined;
  }
}

async function findGitDir(folder: string): Promise<string | undefined> {
  const dotGit = join(folder, '.git');
  const pointer = await readFile(dotGit, 'utf8').catch(() => '');
  if (pointer.startsWith('gitdir:')) return resolve(folder, pointer.slice('gitdir:'.length).trim());
  if (await stat(join(dotGit, 'HEAD')).catch(() => undefined)) return dotGit;
  return dirname(folder) === folder ? undefined : findGitDir(dirname(folder));
}
