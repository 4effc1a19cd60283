import { realpath } from 'node:fs/promises';
import { isAbsolute, relative } from 'node:path';
import { DeputyError } from '../../contract/errors';
import { toFolderPath, toRepoPath } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import type { Snapshot } from '../../git/snapshots/snapshot';

/** Gives each attachment's path within the folder. With a snapshot, also checks that a child could read it. */
export function resolveAttachments(
  repository: Repository,
  inputs: string[],
  snapshot?: Snapshot,
): Promise<string[]> {
  const { folder, prefix } = repository;
  return Promise.all(
    inputs.map(async (input) => {
      const within = isAbsolute(input) ? relative(folder, await realpath(input).catch(() => input)) : input;
      const path = toRepoPath(prefix, within);
      if (snapshot && !(await repository.tree(snapshot.commit).entry(path))) {
        const why =
          snapshot.leftOut.find((each) => each.path === path)?.reason ?? 'missing, or ignored by git';
        throw new DeputyError(
          'invalid-request',
          `The attachment ${input} is not among the files that a child can read (${why}). Correct the path, or put what matters in the prompt.`,
        );
      }
      return toFolderPath(prefix, path);
    }),
  );
}
