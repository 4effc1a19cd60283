import type { RepoPath } from './ids';
import type { Repository } from './repository';

export interface Marks {
  /** assume-unchanged */
  assumed: RepoPath[];
  /** skip-worktree */
  skipped: RepoPath[];
}

export const LIST_MARKS = ['ls-files', '-z', '-v'];

/** The entries of the user's index whose edits git overlooks. */
export async function markedPaths(repository: Repository): Promise<Marks> {
  return parseMarks((await repository.git(LIST_MARKS)).stdout);
}

export function parseMarks(listing: string): Marks {
  const marked = (tags: RegExp): RepoPath[] =>
    `\0${listing}`.match(tags)?.map((line) => line.slice(3) as RepoPath) ?? [];
  return { assumed: marked(/\0[hs] [^\0]+/g), skipped: marked(/\0[Ss] [^\0]+/g) };
}
