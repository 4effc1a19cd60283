import { posix } from 'node:path';
import { messageOf } from '../../contract/errors';
import { mapInBatches } from '../core/batches';
import { sideOf, type EntryChange } from '../core/changes';
import { GitFailure } from '../core/command';
import { filteredAmong } from '../core/filters';
import type { RepoPath } from '../core/ids';
import { markedPaths } from '../core/marks';
import type { Repository } from '../core/repository';
import { checkOut, hashFiles, storeRaw, type CheckedOut } from './blobs';
import { bytesAt, stateAt, type FileState } from './disk';
import { refuseEdited, refuseFiles, type LandingFile } from './landing-record';
import { sameButForLineEndings, withLineEndingsOf } from './line-endings';

const LINK = '120000';
const EXECUTABLE = '100755';
const LOSSY_FILTER =
  'A git filter does not give back what it was given, so content would be lost. Make this change by hand.';

/** One of the user's files, as it is and as git would write it. */
interface Present {
  state: FileState;
  bytes: Buffer;
  checkedOut: Buffer;
}

/** Turns changes between trees into changes between raw files, and stores the bytes of both sides. */
export async function landingFiles(
  repository: Repository,
  changes: EntryChange[],
  { symlinks }: { symlinks: boolean },
): Promise<LandingFile[]> {
  const present = await readPresent(repository, changes);
  const arriving = await checkOutSide(repository, changes, 'to');
  await refuseBadSmudges(repository, changes, arriving);

  const blobs = await storeRaw(
    repository,
    [...arriving].map(([path, { bytes }]) => {
      const old = present.get(path);
      // The user's line endings may not be those that git would choose.
      const converted = old && !old.bytes.equals(old.checkedOut);
      return converted && sameButForLineEndings(old.bytes, old.checkedOut)
        ? withLineEndingsOf(old.bytes, bytes)
        : bytes;
    }),
  );
  const blobOf = new Map([...arriving.keys()].map((path, index) => [path, blobs[index]]));

  return changes.map((change) => {
    const { path, to } = change;
    const before = present.get(path)?.state;
    const [blob, fresh] = [blobOf.get(path), arriving.get(path)];
    if (!blob || !fresh) return { path, before };
    if (to?.mode === LINK && symlinks) return { path, before, after: { kind: 'link', blob, mode: 0 } };
    const mode = before?.kind === 'file' ? keepPermissions(before.mode, change) : fresh.mode;
    return { path, before, after: { kind: 'file', blob, mode } };
  });
}

function keepPermissions(mode: number, { from, to }: EntryChange): number {
  if (from?.mode === to?.mode) return mode;
  return to?.mode === EXECUTABLE ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

/** Stores the files that the changes start from, and refuses unless git knows all that is in them. */
async function readPresent(repository: Repository, changes: EntryChange[]): Promise<Map<RepoPath, Present>> {
  const { root, objectFormat } = repository;
  const known = new Map(changes.flatMap(({ path, from }) => (from ? [[path, from.id]] : [])));
  const states = await mapInBatches([...known.keys()], async (path) => {
    const state = await stateAt(root, path, objectFormat);
    return { path, read: state && { state, bytes: await bytesAt(root, path, state) } };
  });
  await refuseMissing(
    repository,
    states.flatMap(({ path, read }) => (read ? [] : [path])),
  );
  const files = states.flatMap(({ path, read }) => (read ? [{ path, ...read }] : []));

  const converted = files.filter(({ path, state }) => state.blob !== known.get(path));
  refuseEdited(converted.filter(({ state }) => state.kind === 'link').map(({ path }) => path));
  const paths = converted.map(({ path }) => path);
  const stored = await storeRaw(
    repository,
    converted.map(({ bytes }) => bytes),
  );
  const cleaned = await hashFiles(repository, [], paths);
  refuseEdited(
    paths.filter((path, at) => cleaned[at] !== known.get(path) || stored[at] !== converted[at]?.state.blob),
  );

  const checkedOut = await checkOutSide(repository, changes, 'from');
  const present = new Map(
    files.map((file) => [file.path, { ...file, checkedOut: checkedOut.get(file.path)?.bytes ?? file.bytes }]),
  );
  const lossy = paths.filter((path) => {
    const file = present.get(path);
    return file && !sameButForLineEndings(file.bytes, file.checkedOut);
  });
  refuseFiles('conflict', lossy, LOSSY_FILTER);
  return present;
}

async function refuseMissing(repository: Repository, missing: RepoPath[]): Promise<void> {
  if (missing.length === 0) return;
  const { skipped } = await markedPaths(repository);
  const sparse = new Set(skipped);
  refuseFiles(
    'conflict',
    missing.filter((path) => sparse.has(path)),
    'A file is outside the sparse checkout. Bring it in with "git sparse-checkout add", then try again.',
  );
  refuseEdited(missing);
}

async function checkOutSide(
  repository: Repository,
  changes: EntryChange[],
  side: 'from' | 'to',
): Promise<Map<RepoPath, CheckedOut>> {
  const entries = sideOf(changes, side);
  try {
    return await checkOut(repository, entries);
  } catch (error) {
    if (error instanceof GitFailure) {
      const paths = entries.map(({ path }) => path);
      const named = paths.filter((path) => error.stderr.includes(path));
      refuseFiles('conflict', named.length > 0 ? named : paths, messageOf(error));
    }
    throw error;
  }
}

/** Git passes the stored bytes through when a filter that is not marked `required` fails. */
async function refuseBadSmudges(
  repository: Repository,
  changes: EntryChange[],
  arriving: Map<RepoPath, CheckedOut>,
): Promise<void> {
  // Git cleans by the attributes on disk, which would then be the wrong ones.
  if (changes.some(({ path }) => posix.basename(path) === '.gitattributes')) return;
  const files = changes.filter(({ to }) => to && to.mode !== LINK);
  const paths = await filteredAmong(
    repository,
    files.map(({ path }) => path),
  );
  const filtered = files.filter(({ path }) => paths.has(path));
  const bad = await mapInBatches(filtered, async ({ path, to }) => {
    const clean = ['hash-object', '--stdin', `--path=${path}`];
    return (await repository.gitId(clean, { input: arriving.get(path)?.bytes })) === to?.id ? [] : [path];
  });
  refuseFiles('conflict', bad.flat(), LOSSY_FILTER);
}
