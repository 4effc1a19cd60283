import { entriesBetween } from '../git/core/changes';
import type { RepoPath, TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import { fold, type FoldStep, type Result } from '../git/snapshots/fold';
import type { Scope } from '../scope/scope';

export type ScopedResult = Result & { scope: Scope; after: string[] };

export interface Obstacle {
  kind: 'conflict' | 'out-of-scope';
  id: string;
  files: RepoPath[];
  /** The task kept to its scope, and the user has since moved its files out of it. */
  renamed?: boolean;
}

export type Candidate = { kind: 'ready'; tree: TreeId; steps: FoldStep[]; files: RepoPath[] } | Obstacle;

/** The user's files with the results folded in. Each result comes after those that it depends on. */
export async function buildCandidate(
  repository: Repository,
  userTree: TreeId,
  results: ScopedResult[],
): Promise<Candidate> {
  const folded = await fold(repository, userTree, results);
  if (folded.kind === 'conflict') return folded;

  const { tree, steps } = folded;
  for (const [index, { id, scope }] of results.entries()) {
    // Git follows a rename of the user's, which can carry an edit out of its scope.
    const strays = steps[index]?.paths.filter((path) => !scope.matches(path)) ?? [];
    if (strays.length > 0) return { kind: 'out-of-scope', id, files: strays, renamed: true };
  }
  const files = (await entriesBetween(repository, userTree, tree)).map(({ path }) => path);
  return { kind: 'ready', tree, steps, files };
}
