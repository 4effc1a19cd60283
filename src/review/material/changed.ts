import { LIMITS } from '../../contract/limits';
import type { LeftOut } from '../../contract/review';
import { entriesBetween } from '../../git/core/changes';
import type { EntryChange } from '../../git/core/changes';
import type { RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import type { Comparison } from './comparison';
import { exclusionsOf, IN_LFS, isLfsPointer, saysGenerated } from './exclusions';
import { BLOCK_LINES, listChanges } from './listing';
import { gather, SUBMODULE, TOO_LARGE } from './material';
import type { Material, Reading } from './material';

const SUBMODULE_MODE = '160000';
const DIFF = ['diff-tree', '-r', '--find-renames'];

/** For a renamed file, `from` is what it held under its old name. */
type Change = EntryChange & { oldPath?: RepoPath };

/** The old name of each renamed file, by its new one. */
async function renamesIn(
  repository: Repository,
  { from, snapshot }: Comparison,
): Promise<Map<string, RepoPath>> {
  const args = [...DIFF, '-z', '--name-status', '--diff-filter=R', from, snapshot.tree, '--'];
  const records = (await repository.git(args)).stdout.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g);
  return new Map([...records].map(([, oldPath, path = '']) => [path, oldPath as RepoPath]));
}

function describeChange(prefix: string, { from, to, oldPath }: Change): string {
  if (!from || !to) return to ? 'added' : 'deleted';
  const facts = [
    oldPath && `renamed from ${toFolderPath(prefix, oldPath)}`,
    from.mode !== to.mode && `mode changed from ${from.mode} to ${to.mode}`,
    from.id === to.id ? 'contents unchanged' : 'modified',
  ];
  return facts.filter(Boolean).join(', ');
}

async function readChange(repository: Repository, comparison: Comparison, change: Change): Promise<Reading> {
  const note = describeChange(repository.prefix, change);
  if (change.from?.id === change.to?.id) return { note, lines: [] };
  const sides = [change.from, change.to].flatMap((side) => side ?? []);
  if (sides.some((side) => side.mode === SUBMODULE_MODE)) return SUBMODULE;
  const objects = await Promise.all(sides.map((side) => repository.objects.info(side.id)));
  if (objects.some(({ size }) => size > LIMITS.reviewFileBytes)) return TOO_LARGE;
  const contents = await Promise.all(sides.map((side) => repository.objects.read(side.id)));
  if (contents.some(isLfsPointer)) return IN_LFS;
  // Both sides must say so, or an edit could excuse itself by adding the mark.
  if (contents.every(saysGenerated)) return { skipped: 'generated' };

  const { from, snapshot } = comparison;
  const pathspecs = [change.oldPath ?? [], change.path].flat().map((path) => `:(literal)${path}`);
  const args = [...DIFF, `--unified=${BLOCK_LINES}`, from, snapshot.tree, '--', ...pathspecs];
  const { stdout: patch } = await repository.git(args);
  if (!patch) return { unread: 'Git gave no diff for it.' };
  return /^Binary files /m.test(patch) ? { skipped: 'binary' } : { note, lines: listChanges(patch) };
}

export async function changedMaterial(repository: Repository, comparison: Comparison): Promise<Material> {
  const { from, snapshot } = comparison;
  const [entries, renames] = await Promise.all([
    entriesBetween(repository, from, snapshot.tree),
    renamesIn(repository, comparison),
  ]);
  const changes = new Map<RepoPath, Change>(entries.map((entry) => [entry.path, entry]));
  const exclusions = await exclusionsOf(repository, [...changes.keys()]);
  for (const entry of entries) {
    const oldPath = renames.get(entry.path);
    // A move into or out of what is left out is shown as the deletion or addition that it amounts to.
    if (!oldPath || exclusions.has(oldPath) || exclusions.has(entry.path)) continue;
    changes.set(entry.path, { ...entry, from: changes.get(oldPath)?.from, oldPath });
    changes.delete(oldPath);
  }
  const material = await gather(repository, [...changes.keys()], exclusions, (path) =>
    readChange(repository, comparison, changes.get(path) ?? { path }),
  );
  for (const { path, reason } of snapshot.leftOut) {
    material.skipped.push({ path: toFolderPath(repository.prefix, path), reason });
  }
  return material;
}

/** Submodules with uncommitted edits inside, which a snapshot does not record. */
export async function editedSubmodules(repository: Repository): Promise<LeftOut[]> {
  const args = ['diff-files', '-z', '--raw', '--relative', '--ignore-submodules=none', '--diff-filter=M'];
  const { stdout } = await repository.git(args, { cwd: repository.folder });
  return [...stdout.matchAll(/:(\d+) [^\0]+\0([^\0]+)\0/g)].flatMap(([, mode, path = '']) =>
    mode === SUBMODULE_MODE ? [{ path, reason: SUBMODULE.unread }] : [],
  );
}
