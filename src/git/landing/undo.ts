import { mapInBatches } from '../core/batches';
import type { Repository } from '../core/repository';
import { storeRaw } from './blobs';
import { bytesAt, sameContent, sameState, stateAt, type FileState } from './disk';
import { recordLanding, refuseEdited, refuseFiles, type Landing, type LandingFile } from './landing-record';
import { isBinary, withLineEndingsOf } from './line-endings';
import { mergeContents } from './merge-contents';
import { refuseObstacles } from './obstacles';

/** With `sides`, the file's new content is still to be merged from them. */
type Reversal = LandingFile & { sides?: [edited: Buffer, landed: Buffer, original: Buffer] };

/** A landing that takes an earlier one back and keeps every edit made since. It leaves commits and the index alone. */
export async function prepareUndo(repository: Repository, id: string, landed: Landing): Promise<Landing> {
  const plans = await mapInBatches(landed.files, (file) => reverse(repository, file));
  const reversals = await mergeEdited(repository, plans);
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
): Promise<Reversal | undefined> {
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
  const reversal = { path, before: now, after: restored(before) };
  if (sameContent(before, after)) return { ...reversal, sides: [edited, edited, edited] };
  const [landed, original] = await Promise.all([objects.read(after.blob), objects.read(before.blob)]);
  if ([edited, landed, original].some(isBinary)) return undefined;
  // An editor or a checkout may have changed the ending of every line since.
  const converted = edited.includes('\r\n') !== landed.includes('\r\n');
  const adapted = (bytes: Buffer): Buffer => (converted ? withLineEndingsOf(edited, bytes) : bytes);
  return { ...reversal, sides: [edited, adapted(landed), adapted(original)] };
}

/** Undefined for a file whose later edits conflict with the reversal. */
async function mergeEdited(
  repository: Repository,
  plans: (Reversal | undefined)[],
): Promise<(LandingFile | undefined)[]> {
  const edited = plans.flatMap((plan) => (plan?.sides ? plan : []));
  const ids = await storeRaw(
    repository,
    edited.flatMap(({ sides = [] }) => sides),
  );
  const blobs = edited.map((_, at) => {
    const [ours = '', base = '', theirs = ''] = ids.slice(3 * at, 3 * at + 3);
    return { ours, base, theirs };
  });
  refuseEdited(edited.filter(({ before }, at) => before?.blob !== blobs[at]?.ours).map(({ path }) => path));
  const merged = await mergeContents(repository, blobs);
  return plans.map((plan) => {
    if (!plan?.sides || !plan.after) return plan;
    const blob = merged.shift();
    return blob ? { path: plan.path, before: plan.before, after: { ...plan.after, blob } } : undefined;
  });
}
