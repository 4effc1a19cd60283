import { constants } from 'node:fs';
import { copyFile, mkdir, realpath, stat, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { mapInBatches } from '../../git/core/batches';
import { joinFields, splitFields } from '../../git/core/command';
import type { RepoPath } from '../../git/core/ids';
import { parentsOf, pathWithin } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import type { Worktree } from '../../git/pool/worktree';
import { statIfPresent } from '../../git/pool/worktree-disk';
import type { ProvisionRecord } from './record';

const INCLUDE_FILE = '.worktreeinclude';

interface Included {
  /** Each file with a stamp that changes when the user's copy does. */
  stamps: Map<RepoPath, string>;
  notes: string[];
}

/** The user's ignored files that match `.worktreeinclude`. It is read from their checkout, never from a result. */
async function findIncluded(repository: Repository): Promise<Included> {
  const { root, folder } = repository;
  const lists = await Promise.all([root, folder].map((place) => statIfPresent(join(place, INCLUDE_FILE))));
  if (!lists.some(Boolean)) return { stamps: new Map(), notes: [] };

  const ignored = await ignoredMatches(repository);
  const folders = [...new Set(ignored.flatMap(parentsOf))];
  const markers = await mapInBatches(folders, (path) => statIfPresent(join(root, path, 'pyvenv.cfg')));
  const environments = folders.filter((_, index) => markers[index]);
  // Git lists a nested repository as a folder, and none of its files.
  const repositories = ignored.filter((path) => path.endsWith('/'));
  const files = ignored.filter(
    (path) => !path.endsWith('/') && !environments.some((environment) => path.startsWith(`${environment}/`)),
  );

  const stats = await mapInBatches(files, (path) => stat(join(root, path)).catch(() => undefined));
  const stamps = new Map<RepoPath, string>();
  for (const [index, path] of files.entries()) {
    const found = stats[index];
    if (found) stamps.set(path, found.isFile() ? `${found.size} ${found.ctimeMs}` : `${found.ino}`);
  }
  const notes = [
    ...environments.map(
      (path) =>
        `${path} was not copied: a virtual environment would import your own files. Make one in set-up.`,
    ),
    ...repositories.map((path) => `${path} was not copied: it is a nested repository.`),
  ];
  return { stamps, notes };
}

/** Copies one file to where nothing is yet. Returns why not, if the user should know. */
async function copyIncluded(
  { root }: Repository,
  worktreeRoot: string,
  path: RepoPath,
  included: ReadonlyMap<RepoPath, string>,
): Promise<{ copied: boolean; note?: string }> {
  const [source, copy] = [join(root, path), join(worktreeRoot, path)];
  for (const parent of parentsOf(path)) {
    if ((await statIfPresent(join(worktreeRoot, parent)))?.isDirectory() === false) {
      return { copied: false, note: `${path} was not copied: in the worktree, ${parent} is not a folder.` };
    }
  }
  if (await statIfPresent(copy)) return { copied: false };

  const target = pathWithin(root, await realpath(source));
  const found = await stat(source);
  const staysLinked =
    target !== undefined &&
    (await statIfPresent(source))?.isSymbolicLink() &&
    (found.isDirectory() || included.has(target) || (await statIfPresent(join(worktreeRoot, target))));
  if (!staysLinked && !found.isFile()) {
    return { copied: false, note: `${path} was not copied: it leads to a folder outside the repository.` };
  }

  await mkdir(dirname(copy), { recursive: true });
  // A link is pointed at the worktree's own counterpart, so that nothing is read or written through it.
  if (staysLinked) {
    const way = relative(dirname(copy), join(worktreeRoot, target)) || '.';
    await symlink(way, copy, found.isDirectory() ? 'junction' : 'file');
  } else {
    await copyFile(source, copy, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  }
  return { copied: true };
}

async function ignoredMatches(repository: Repository): Promise<RepoPath[]> {
  const matching = await repository.git([
    'ls-files',
    '-z',
    '-o',
    '-i',
    `--exclude-per-directory=${INCLUDE_FILE}`,
  ]);
  // The `./` keeps a name that begins with a colon from being read as pathspec magic.
  const input = joinFields(splitFields(matching.stdout).map((path) => `./${path}`));
  if (!input) return [];
  const ignored = await repository.git(['check-ignore', '--no-index', '-z', '--stdin'], {
    input,
    allowExit: [1],
  });
  return splitFields(ignored.stdout).map((path) => path.slice('./'.length) as RepoPath);
}

/** Brings a worktree's copies up to date, and returns notes on what it left out. */
export async function include(
  repository: Repository,
  worktree: Worktree,
  record: ProvisionRecord,
  foreign: boolean,
): Promise<string[]> {
  const { stamps, notes } = foreign
    ? { stamps: new Map<RepoPath, string>(), notes: [] }
    : await findIncluded(repository);
  const outdated = [...record.copies.keys()].filter((path) => stamps.get(path) !== record.copies.get(path));
  await record.remove(outdated);
  const missing = [...stamps].filter(([path]) => !record.copies.has(path));
  const outcomes = await mapInBatches(missing, async ([path, stamp]) => {
    const outcome = await copyIncluded(repository, worktree.root, path, stamps);
    if (outcome.copied) record.copies.set(path, stamp);
    return outcome;
  });
  if (outdated.length > 0 || outcomes.some(({ copied }) => copied)) await record.seal();
  return [...notes, ...outcomes.flatMap(({ note }) => note ?? [])].slice(0, 10);
}
