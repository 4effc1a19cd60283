import { DeputyError, messageOf } from '../../contract/errors';
import { mapInBatches } from '../core/batches';
import { entriesBetween } from '../core/changes';
import { SUBMODULE_MODE } from '../core/entries';
import type { TreeId } from '../core/ids';
import { canHoldPath, caseTwins, parentsOf } from '../core/paths';
import type { Repository } from '../core/repository';
import { FileSwap, removeEmptyFolders } from './file-swap';
import { landingFiles } from './landing-files';
import { recordLanding, refuseEdited, refuseFiles, type Landing, type LandingFile } from './landing-record';
import { refuseObstacles } from './obstacles';
import { rollBack } from './recovery';

export type { Landing, LandingFile } from './landing-record';

/** Works out how to take the user's files from one tree to another, or refuses. It writes only to git's store. */
export async function prepareLanding(
  repository: Repository,
  { id, from, to }: { id: string; from: TreeId; to: TreeId },
): Promise<Landing> {
  const [changes, ignoreCase, symlinks] = await Promise.all([
    entriesBetween(repository, from, to),
    isEnabled(repository, 'core.ignoreCase', false),
    isEnabled(repository, 'core.symlinks', true),
  ]);
  const paths = changes.map(({ path }) => path);
  refuseFiles(
    'conflict',
    changes
      .filter((change) => [change.from?.mode, change.to?.mode].includes(SUBMODULE_MODE))
      .map(({ path }) => path),
    'Deputy never adds, moves or removes a submodule. Make this change by hand.',
  );
  refuseFiles(
    'conflict',
    paths.filter((path) => !canHoldPath(path)),
    'Deputy cannot safely write a file of that name on this system. Have the task use another name.',
  );
  refuseFiles(
    'conflict',
    ignoreCase ? caseTwins(paths) : [],
    'This file system takes names that differ only in case for one file. Make this change by hand.',
  );
  await refuseObstacles(
    repository,
    changes.map(({ path, from, to }) => ({ path, before: from, after: to })),
  );

  const files = await landingFiles(repository, changes, { symlinks });
  const oldFolders = [...new Set(files.flatMap(({ path, after }) => (after ? [] : parentsOf(path))))];
  return recordLanding(repository, { id, files, oldFolders });
}

/**
 * Changes all the files or none. Journal the landing first. After a crash, or an error with the code 'storage',
 * `recoverLanding` settles it; after any other error the files are as they were.
 */
export async function applyLanding(repository: Repository, landing: Landing): Promise<void> {
  const swap = new FileSwap(repository, landing.id, landing.files);
  const done: LandingFile[] = [];
  try {
    await swap.stage();
    await refuseObstacles(repository, landing.files);
    const edited = await mapInBatches(landing.files, async (file) =>
      (await swap.isUntouched(file)) ? [] : [file.path],
    );
    refuseEdited(edited.flat());
    for (const file of swap.inOrder()) {
      if (!(await swap.swap(file))) refuseEdited([file.path]);
      done.push(file);
    }
  } catch (error) {
    const cause = messageOf(error);
    await rollBack(repository, landing, done).catch((second: unknown) => {
      const why = `Writing the files failed (${cause}), and so did putting them back (${messageOf(second)}).`;
      throw new DeputyError(
        'storage',
        `${why} Both versions are kept. Mend the cause, then reload the window.`,
        {
          files: done.map(({ path }) => path),
        },
      );
    });
    if (error instanceof DeputyError) throw error;
    throw new DeputyError('storage', `Nothing was changed, because a file could not be written. ${cause}`);
  }
  await removeEmptyFolders(repository, landing.oldFolders);
}

async function isEnabled(repository: Repository, setting: string, byDefault: boolean): Promise<boolean> {
  const { stdout } = await repository.git([
    'config',
    '--type=bool',
    `--default=${byDefault}`,
    '--get',
    setting,
  ]);
  return stdout.trim() === 'true';
}
