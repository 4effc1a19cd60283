import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { GitRunner } from './command';
import type { RepoPath } from './ids';

export interface Marks {
  /** assume-unchanged */
  assumed: RepoPath[];
  /** skip-worktree */
  skipped: RepoPath[];
}

export const LIST_MARKS = ['ls-files', '-z', '-v'];

/** The entries of the user's index whose edits git overlooks. */
export async function markedPaths(repository: GitRunner): Promise<Marks> {
  return parseMarks((await repository.gitBytes(LIST_MARKS)).bytes, 'utf8');
}

/**
 * The files that a sparse partial clone leaves out. Reading one would fetch it, so Deputy leaves them out too.
 * Empty in any other repository, where every file is at hand.
 */
export async function outsideCone(repository: GitRunner): Promise<Set<RepoPath>> {
  if (!existsSync(join(repository.gitDir, 'info', 'sparse-checkout'))) return new Set();
  const partial = ['config', '--get-regexp', '^(remote\\..*\\.promisor|extensions\\.partialclone)$'];
  const { exitCode } = await repository.git(partial, { allowExit: [1] });
  return new Set(exitCode === 0 ? (await markedPaths(repository)).skipped : []);
}

/** The listing names every file and marks are rare, so only the marked entries become text. */
export function parseMarks(listing: Buffer, encoding: BufferEncoding): Marks {
  const tagged = (tag: string): RepoPath[] => {
    const paths: RepoPath[] = [];
    for (let at = listing.indexOf(`${tag} `); at >= 0; at = listing.indexOf(`${tag} `, at + 1)) {
      if (at > 0 && listing[at - 1] !== 0) continue;
      paths.push(listing.toString(encoding, at + 2, listing.indexOf(0, at)) as RepoPath);
    }
    return paths;
  };
  const both = tagged('s');
  return { assumed: [...tagged('h'), ...both], skipped: [...tagged('S'), ...both] };
}
