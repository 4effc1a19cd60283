import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import type { LineRange } from '../../contract/review';
import { mapInBatches } from '../../git/core/batches';
import { parentsOf, toFolderPath, toRepoPath } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import type { Snapshot } from '../../git/snapshots/snapshot';
import { exclusionsOf, IN_LFS, isLfsPointer, saysGenerated } from './exclusions';
import { listingLine } from './listing';
import { gather, SUBMODULE, TOO_LARGE } from './material';
import type { Material } from './material';

/** Whole files and folders, or some lines of one file. A file that is named itself is never skipped as generated. */
export async function chosenMaterial(
  repository: Repository,
  snapshot: Snapshot,
  chosen: string[],
  range?: LineRange,
): Promise<Material> {
  const tree = repository.tree(snapshot.commit);
  const named = new Set(chosen.map((path) => toRepoPath(repository.prefix, path)));
  const lists = await mapInBatches([...named], async (path) => {
    for (const folder of parentsOf(path))
      if ((await tree.entry(folder))?.kind === 'submodule') return [folder];
    const entry = await tree.entry(path);
    if (entry?.kind === 'folder')
      return (await tree.list()).filter((file) => !path || file.startsWith(`${path}/`));
    if (entry) return [path];
    const why =
      snapshot.leftOut.find((each) => each.path === path)?.reason ?? 'missing, empty or ignored by git';
    throw new DeputyError(
      'invalid-request',
      `${toFolderPath(repository.prefix, path)} cannot be reviewed: it is ${why}. Save it, or choose another file.`,
    );
  });
  const paths = [...new Set(lists.flat())];

  return gather(repository, paths, await exclusionsOf(repository, paths, named), async (path) => {
    const entry = await tree.entry(path);
    if ((entry?.size ?? 0) > LIMITS.reviewFileBytes) return TOO_LARGE;
    const content = entry?.kind === 'submodule' ? undefined : await tree.read(path);
    if (!content) return SUBMODULE;
    if (isLfsPointer(content)) return IN_LFS;
    if (content.includes(0)) return { skipped: 'binary' };
    if (!named.has(path) && saysGenerated(content)) return { skipped: 'generated' };
    const first = range?.first ?? 1;
    const all = new TextDecoder()
      .decode(content)
      .replace(/\r?\n$/, '')
      .split(/\r?\n/);
    const lines = all
      .slice(first - 1, range?.last)
      .map((text, index) => listingLine({ number: first + index, mark: ' ', text }));
    if (lines.length === 0) return { unread: `The saved file has only ${all.length} lines.` };
    return { note: range ? `lines ${first} to ${first + lines.length - 1}` : 'whole file', lines };
  });
}
