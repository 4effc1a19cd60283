import { LIMITS } from '../../contract/limits';
import type { LeftOut } from '../../contract/review';
import { mapInBatches } from '../../git/core/batches';
import type { RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';

/** What a reviewer is shown of one file, in numbered lines. */
export interface Excerpt {
  path: string;
  note: string;
  lines: string[];
}

/** Each file is in exactly one of the three lists. Paths are relative to the workspace folder. */
export interface Material {
  excerpts: Excerpt[];
  skipped: LeftOut[];
  /** Worth reviewing, but no reviewer can be shown it. */
  unread: LeftOut[];
}

export type Exclusion = { skipped: string } | { unread: string };
export type Reading = Omit<Excerpt, 'path'> | Exclusion;

export const TOO_LARGE = { unread: `It is larger than ${LIMITS.reviewFileBytes / 2 ** 20} MB.` };
export const SUBMODULE = { unread: 'It is a submodule. Open it as a folder to review what is inside.' };
export const PAST_LIMIT = `It did not fit in one review of at most ${LIMITS.reviewers} reviewers. Review it separately.`;

export async function gather(
  repository: Repository,
  paths: RepoPath[],
  exclusions: Map<RepoPath, Exclusion>,
  read: (path: RepoPath) => Promise<Reading>,
): Promise<Material> {
  let room = LIMITS.reviewers * LIMITS.reviewPartFiles;
  const readings = await mapInBatches(paths, async (path): Promise<[RepoPath, Reading]> => [
    path,
    exclusions.get(path) ?? (room-- > 0 ? await read(path) : { unread: PAST_LIMIT }),
  ]);
  const material: Material = { excerpts: [], skipped: [], unread: [] };
  for (const [repoPath, reading] of readings) {
    const path = toFolderPath(repository.prefix, repoPath);
    if ('skipped' in reading) material.skipped.push({ path, reason: reading.skipped });
    else if ('unread' in reading) material.unread.push({ path, reason: reading.unread });
    else material.excerpts.push({ path, ...reading });
  }
  return material;
}
