import { mapInBatches } from '../core/batches';
import { commitTree, treeOfEntries } from '../core/changes';
import { splitFields } from '../core/command';
import type { CommitId, RepoPath } from '../core/ids';
import type { Repository } from '../core/repository';
import { withScratch } from '../core/scratch';

/** The ids of three blobs. */
export interface ThreeWay {
  base: string;
  ours: string;
  theirs: string;
}

/** No setting or attribute of the user's may choose a merge driver that hides a conflict. */
const PLAIN = ['merge.default=text', 'merge.renormalize=false', 'core.attributesFile=/dev/null'].flatMap(
  (setting) => ['-c', setting],
);

/** Each merged blob's id, or undefined on a conflict. They are merged as the files of one tree, to start git once. */
export async function mergeContents(
  repository: Repository,
  files: ThreeWay[],
): Promise<(string | undefined)[]> {
  if (files.length === 0) return [];
  const commitOf = async (side: keyof ThreeWay, parent?: CommitId): Promise<CommitId> => {
    const entries = files.map((file, at) => ({
      mode: '100644',
      id: file[side],
      path: String(at) as RepoPath,
    }));
    return commitTree(repository, await treeOfEntries(repository, entries), parent, side);
  };
  const base = await commitOf('base');
  const sides = await Promise.all([commitOf('ours', base), commitOf('theirs', base)]);
  const args = [...PLAIN, 'merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...sides];
  const { stdout } = await withScratch((workTree) =>
    repository.git(args, { gitDir: repository.gitDir, workTree, allowExit: [1] }),
  );
  const [tree, ...conflicts] = splitFields(stdout);
  return mapInBatches([...files.keys()], async (at) =>
    conflicts.includes(String(at)) ? undefined : (await repository.objects.info(`${tree}:${at}`)).id,
  );
}
