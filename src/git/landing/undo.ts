import { mapInBatches } from '../core/batches';
import type { Repository } from '../core/repository';
import { withScratchFiles } from '../core/scratch';
import { storeRaw } from './blobs';
import { bytesAt, sameContent, sameState, stateAt, type FileState } from './disk';
import { recordLanding, refuseEdited, refuseFiles, type Landing, type LandingFile } from './landing-record';
import { isBinary, withLineEndingsOf } from './line-endings';
import { refuseObstacles } from './obstacles';

/** `merge-file` exits with the number of conflicts, up to 127. */
const CONFLICT_COUNTS = Array.from({ length: 127 }, (_, index) => index + 1);

/** A landing that takes an earlier one back and keeps every edit made since. It leaves commits and the index alone. */
export async function prepareUndo(repository: Repository, id: string, landed: Landing): Promise<Landing> {
  const reversals = await mapInBatches(landed.files, (file) => reverse(repository, file));
  refuseFiles(
    'conflict',
    landed.files.filter((_, index) => !reversals[index]).map(({ path }) => path),
    'Edits made since the merge overlap it, and undoing it would lose them. Take them back first, or undo it by hand.',
  );
  const files = reversals.flatMap((file) => (file && !sameState(file.before, file.after) ? [file] : []));
  await refuseObstacles(repository, files);
  return recordLanding(repository, { id, files, oldFolders: landed.newFolders });
}

/** Undefined if the later edits cannot be kept. */
async function reverse(
  repository: Repository,
  { path, before, after }: LandingFile,
): Promise<LandingFile | undefined> {
  const { root, objectFormat, objects } = repository;
  const now = await stateAt(root, path, objectFormat);
  const restored = (state: FileState): FileState =>
    // Permissions that the user has set since are an edit too.
    now?.kind === state.kind && now.mode !== after?.mode ? { ...state, mode: now.mode } : state;
  if (sameContent(now, after) || sameContent(now, before)) {
    return { path, before: now, after: before && restored(before) };
  }
  if (now?.kind !== 'file' || before?.kind !== 'file' || after?.kind !== 'file') return undefined;

  const edited = await bytesAt(root, path, now);
  const merged = sameContent(before, after)
    ? edited
    : await takeBack(repository, edited, await objects.read(after.blob), await objects.read(before.blob));
  if (!merged) return undefined;
  const [stored, blob = ''] = await storeRaw(repository, [edited, merged]);
  if (stored !== now.blob) refuseEdited([path]);
  return { path, before: now, after: restored({ ...before, blob }) };
}

async function takeBack(
  repository: Repository,
  edited: Buffer,
  landed: Buffer,
  original: Buffer,
): Promise<Buffer | undefined> {
  if ([edited, landed, original].some(isBinary)) return undefined;
  // An editor or a checkout may have changed the ending of every line since.
  const converted = edited.includes('\r\n') !== landed.includes('\r\n');
  const older = [landed, original].map((bytes) => (converted ? withLineEndingsOf(edited, bytes) : bytes));
  return withScratchFiles([edited, ...older], async (files) => {
    const merge = await repository.gitBytes(['merge-file', '--stdout', ...files], {
      allowExit: CONFLICT_COUNTS,
    });
    return merge.exitCode === 0 ? merge.bytes : undefined;
  });
}
