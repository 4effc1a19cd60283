import { commitTree, entriesBetween, pathsBetweenEach } from '../core/changes';
import { splitFields } from '../core/command';
import type { CommitId, RepoPath, TreeId } from '../core/ids';
import type { Repository } from '../core/repository';

/** `result` is a child of `base`. */
export interface Result {
  id: string;
  base: CommitId;
  result: CommitId;
}

export interface FoldStep {
  id: string;
  from: TreeId;
  to: TreeId;
  /** What the step really changed, which differs from the result's paths when git followed a rename. */
  paths: RepoPath[];
}

export type Fold =
  { kind: 'folded'; tree: TreeId; steps: FoldStep[] } | { kind: 'conflict'; id: string; files: RepoPath[] };

/** Merges the results onto a tree in order, each against its own base. Only objects are written. */
export async function fold(repository: Repository, onto: TreeId, results: Result[]): Promise<Fold> {
  const steps: Omit<FoldStep, 'paths'>[] = [];
  let tree = onto;
  for (const result of results) {
    const merged = await merge(repository, tree, result);
    if ('files' in merged) return { kind: 'conflict', id: result.id, files: merged.files };
    steps.push({ id: result.id, from: tree, to: merged.tree });
    tree = merged.tree;
  }
  const paths = await pathsBetweenEach(repository, steps);
  return {
    kind: 'folded',
    tree,
    steps: steps.map((step, index) => ({ ...step, paths: paths[index] ?? [] })),
  };
}

export async function treeOf(repository: Repository, commit: CommitId): Promise<TreeId> {
  return (await repository.objects.info(`${commit}^{tree}`)).id as TreeId;
}

async function merge(
  repository: Repository,
  onto: TreeId,
  { base, result }: Result,
): Promise<{ tree: TreeId } | { files: RepoPath[] }> {
  const [baseTree, resultTree] = await Promise.all([treeOf(repository, base), treeOf(repository, result)]);
  if (onto === baseTree) return { tree: resultTree };
  if (resultTree === baseTree) return { tree: onto };

  // Git 2.38 cannot be told the merge base, so both sides are made its children.
  const ours = await commitTree(repository, onto, base, 'The files that a result is merged onto');
  const { stdout, exitCode } = await repository.git(
    ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, result],
    { allowExit: [1] },
  );
  const [tree, ...conflicts] = splitFields(stdout);
  if (!tree) throw new Error(`Git could not merge the commit ${result}.`);
  if (exitCode === 0) return { tree: tree as TreeId };

  // Git renames a file that collides with a folder to `path~commit`.
  const files = conflicts.map((path) => path.replace(`~${ours}`, '').replace(`~${result}`, '') as RepoPath);
  if (files.length > 0) return { files: [...new Set(files)] };
  // Some conflicts over renamed folders belong to no file.
  return { files: (await entriesBetween(repository, base, result)).map((change) => change.path) };
}
