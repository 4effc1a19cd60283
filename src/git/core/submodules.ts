import { mapInBatches } from './batches';
import { splitFields } from './command';
import type { CommitId, RepoPath } from './ids';
import type { Repository } from './repository';

/** Why a snapshot leaves out a change. It records only a submodule's commit. */
export const INSIDE_SUBMODULE = 'an uncommitted change inside a submodule';
const CHANGES_NAMED = 100;

export interface Submodule {
  /** From the outermost repository's root. */
  path: RepoPath;
  commit: CommitId;
  /** Absent unless the user has it checked out. */
  repository?: Repository;
}

/** A commit's submodules, each followed by those nested in it. */
export async function submodulesOf(outer: Repository, outerCommit: CommitId): Promise<Submodule[]> {
  const found = await mapInBatches(await outer.tree(outerCommit).submodules(), async ({ path, id }) => {
    const commit = id as CommitId;
    const repository = await outer.submodule(path, commit);
    const nested = repository ? await submodulesOf(repository, commit) : [];
    return [
      { path, commit, repository },
      ...nested.map((each) => ({ ...each, path: inside(path, each.path) })),
    ];
  });
  return found.flat();
}

/** The user's uncommitted changes in submodules. One with very many is named in their place. */
export async function changesInSubmodules(outer: Repository, commit: CommitId): Promise<RepoPath[]> {
  const status = ['status', '--porcelain', '-z', '--no-renames', '-unormal', '--ignore-submodules=dirty'];
  const found = await mapInBatches(await submodulesOf(outer, commit), async ({ path, repository }) => {
    const changes = splitFields((await repository?.git(status))?.stdout ?? '');
    if (changes.length > CHANGES_NAMED) return [path];
    return changes.map((change) => inside(path, change.slice('XY '.length).replace(/\/$/, '')));
  });
  return found.flat();
}

/** A submodule's path, as the outer repository would spell it. The outer repository itself is ''. */
export function inside(submodule: string, path: string): RepoPath {
  return (submodule ? `${submodule}/${path}` : path) as RepoPath;
}
