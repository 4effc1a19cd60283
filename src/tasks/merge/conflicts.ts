import * as z from 'zod';
import { DeputyError, parseRequest } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { entriesBetween } from '../../git/core/changes';
import type { EntryChange } from '../../git/core/changes';
import type { TreeEntry } from '../../git/core/entries';
import type { RepoPath } from '../../git/core/ids';
import type { Repository } from '../../git/core/repository';
import { withScratchFiles } from '../../git/core/scratch';
import { fold } from '../../git/snapshots/fold';
import type { Uses } from '../parts/parts';
import type { TaskRecord } from '../state/record';
import { listFiles } from './refusals';
import { reviseResult } from './revise';
import type { Selection } from './selection';

const SUBMODULE = '160000';
const MARKER = /^(<{7}|>{7}) /m;
/** `merge-file` exits with the number of conflicts, up to 127, and with 255 for a binary file. */
const MERGE_EXITS = [...Array.from({ length: 127 }, (_, index) => index + 1), 255];

/** A side that lacks the file is absent. */
export interface ConflictFile {
  path: RepoPath;
  /** Stands for these three versions, so that a resolution of older ones is refused. */
  stamp: string;
  base?: Buffer;
  /** The user's. */
  ours?: Buffer;
  /** The task's. */
  theirs?: Buffer;
  /** Both edits, with conflict markers. Absent for a binary file, or if one side deleted it. */
  merged?: Buffer;
}

const resolutionsSchema = z
  .array(z.object({ path: z.string(), stamp: z.string(), content: z.instanceof(Uint8Array).nullable() }))
  .min(1);
/** A `content` of null deletes the file. */
export type Resolution = { path: string; stamp: string; content: Uint8Array | null };

interface Sides {
  path: RepoPath;
  base?: TreeEntry;
  ours?: TreeEntry;
  theirs?: TreeEntry;
}

const stampOf = ({ base, ours, theirs }: Sides): string => [base?.id, ours?.id, theirs?.id].join('-');

async function sidesOf(
  repository: Repository,
  { tasks, results, snapshot, candidate }: Selection,
): Promise<{ task: TaskRecord; files: Sides[] } | undefined> {
  if (candidate.kind !== 'conflict') return undefined;
  const position = results.findIndex(({ id }) => id === candidate.id);
  const [task, result] = [tasks[position], results[position]];
  const before = await fold(repository, snapshot.tree, results.slice(0, position));
  if (!task || !result || before.kind !== 'folded') return undefined;
  const [theirs, others] = await Promise.all([
    entriesBetween(repository, result.base, result.result),
    entriesBetween(repository, result.base, before.tree),
  ]);
  const ours = new Map(others.map((change) => [change.path, change]));
  const conflicting = new Set(candidate.files);
  // Git names a renamed file by its new path, which the task does not know. It is offered under the old one.
  const wasRenamed = theirs.filter(({ path }) => conflicting.has(path)).length < conflicting.size;
  const files = theirs
    .map(({ path, from, to }): Sides => ({
      path,
      base: from,
      ours: ours.has(path) ? ours.get(path)?.to : from,
      theirs: to,
    }))
    .filter((file) => conflicting.has(file.path) || (wasRenamed && file.base && !file.ours))
    .filter((file) => ![file.base, file.ours, file.theirs].some((side) => side?.mode === SUBMODULE));
  return { task, files };
}

async function withContents(repository: Repository, task: TaskRecord, sides: Sides): Promise<ConflictFile> {
  const [base, ours, theirs] = await Promise.all(
    [sides.base, sides.ours, sides.theirs].map((side) => side && repository.objects.read(side.id)),
  );
  const file = { path: sides.path, stamp: stampOf(sides), base, ours, theirs };
  if (!ours || !theirs) return file;
  const labels = ['Yours', 'Before', task.name].flatMap((label) => ['-L', label]);
  const { bytes, exitCode } = await withScratchFiles([ours, base ?? Buffer.alloc(0), theirs], (files) =>
    repository.gitBytes(['merge-file', '--stdout', ...labels, ...files], { allowExit: MERGE_EXITS }),
  );
  return exitCode === 255 ? file : { ...file, merged: bytes };
}

/** The files in which the first conflicting result collides with the user's edits. */
export async function conflictsOf(
  { repository }: Uses<'repository'>,
  selection: Selection,
): Promise<ConflictFile[]> {
  const found = await sidesOf(repository, selection);
  const files: ConflictFile[] = [];
  if (found) for (const sides of found.files) files.push(await withContents(repository, found.task, sides));
  return files;
}

async function entryFor(repository: Repository, sides: Sides, content: Buffer): Promise<TreeEntry> {
  const { path, base, ours, theirs } = sides;
  const present = [ours, theirs].flatMap((side) => side ?? []);
  const known = await Promise.all(present.map(({ id }) => repository.objects.read(id)));
  const chosen = present[known.findIndex((bytes) => bytes.equals(content))];
  if (chosen) return chosen;
  if (content.length > LIMITS.fileWriteBytes)
    throw new DeputyError('limit-exceeded', `${path} is too large to resolve here. Keep one side's version.`);
  if (MARKER.test(content.toString()) && !known.some((bytes) => MARKER.test(bytes.toString())))
    throw new DeputyError(
      'invalid-request',
      `${path} still has conflict markers. Remove them, and try again.`,
    );
  const mode = (theirs?.mode === base?.mode ? ours : theirs)?.mode ?? present[0]?.mode ?? '100644';
  // With --path, line ends that an editor gave it are converted as for any file of the user's.
  const id = await repository.gitId(['hash-object', '-w', '--stdin', `--path=${path}`], { input: content });
  return { mode, id };
}

/** Makes the user's resolutions a new version of the conflicting result. Their own files are not touched. */
export async function resolveConflicts(
  parts: Uses<'ledger' | 'place' | 'repository' | 'worktrees'>,
  selection: Selection,
  input: Resolution[],
): Promise<TaskRecord> {
  const resolutions = parseRequest(resolutionsSchema, input, 'The resolution');
  const found = await sidesOf(parts.repository, selection);
  if (!found) throw new DeputyError('stale', 'There is no conflict any more. Nothing was changed.');
  const changes: EntryChange[] = [];
  for (const { path, stamp, content } of resolutions) {
    const sides = found.files.find((file) => file.path === path && stampOf(file) === stamp);
    if (!sides)
      throw new DeputyError('stale', `${path} has changed since you opened its conflict. Open it again.`);
    const to = content ? await entryFor(parts.repository, sides, Buffer.from(content)) : undefined;
    changes.push({ path: sides.path, from: sides.ours, to });
  }
  const { text } = listFiles(
    parts.place.prefix,
    changes.map(({ path }) => path),
  );
  return reviseResult(parts, found.task, changes, `You resolved its conflict in ${text}.`);
}
