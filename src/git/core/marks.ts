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
  return parseMarks((await repository.gitBytes(LIST_MARKS)).bytes, 'utf8');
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
