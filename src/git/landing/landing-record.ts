import { DeputyError, type ErrorCode } from '../../contract/errors';
import { mapInBatches } from '../core/batches';
import { commitTree } from '../core/changes';
import type { RepoPath, TreeId } from '../core/ids';
import { parentsOf } from '../core/paths';
import { pin } from '../core/refs';
import type { Repository } from '../core/repository';
import { foldersAbove, type FileState } from './disk';

/** A side on which the file does not exist is absent. */
export interface LandingFile {
  path: RepoPath;
  before?: FileState;
  after?: FileState;
}

/** Plain JSON for the journal. The bytes of both sides are pinned at refs/deputy/merges/<id>. */
export interface Landing {
  id: string;
  files: LandingFile[];
  /** Folders that the landing makes. */
  newFolders: RepoPath[];
  /** Folders that it removes if it leaves them empty. */
  oldFolders: RepoPath[];
}

const FILES_NAMED = 5;

export function nameFiles(files: string[]): string {
  const more = files.length - FILES_NAMED;
  return files.slice(0, FILES_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Throws unless `files` is empty. */
export function refuseFiles(code: ErrorCode, files: RepoPath[], why: string): void {
  if (files.length === 0) return;
  const unique = [...new Set(files)];
  throw new DeputyError(code, `Nothing was changed, because of ${nameFiles(unique)}. ${why}`, {
    files: unique,
  });
}

export function refuseEdited(files: RepoPath[]): void {
  refuseFiles('stale', files, 'A file was edited or removed in the meantime. Try again.');
}

/** Pins both sides of the files, whose bytes are already in the object store. */
export async function recordLanding(
  repository: Repository,
  { id, files, oldFolders }: Omit<Landing, 'newFolders'>,
): Promise<Landing> {
  const blobs = new Set(files.flatMap(({ before, after }) => [before?.blob ?? [], after?.blob ?? []].flat()));
  const input = [...blobs].map((blob) => `100644 blob ${blob}\t${blob}\n`).join('');
  const tree = await repository.gitId<TreeId>(['mktree'], { input });
  const commit = await commitTree(repository, tree, undefined, 'Files before and after a merge');
  await pin(repository, { [`merges/${id}`]: commit });

  const missing = await mapInBatches(
    files.filter((file) => file.after),
    async ({ path }) => parentsOf(path).slice((await foldersAbove(repository.root, path)).length),
  );
  return { id, files, newFolders: [...new Set(missing.flat())], oldFolders };
}
