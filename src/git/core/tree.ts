import { SharedRuns } from '../../contract/shared-runs';
import { mapInBatches } from './batches';
import type { GitRunner } from './command';
import { listEntries, listPaths, parseTree, SUBMODULE_MODE, type PathEntry, type TreeEntry } from './entries';
import { conversionsOf, filteredAmong, requireReadable, smudged, type Conversions } from './filters';
import type { CommitId, RepoPath } from './ids';
import { outsideCone } from './marks';
import type { ObjectReader } from './objects';
import { spellingAmong } from './paths';

interface ObjectStore extends GitRunner {
  objects: ObjectReader;
  ignoreCase: boolean;
  tree(commit: CommitId): TreeReader;
  submodule(path: RepoPath, commit: CommitId): Promise<ObjectStore | undefined>;
}

export type EntryKind = 'file' | 'link' | 'folder' | 'submodule';

/** An entry, with the tree that holds it and its path there. That tree may be a submodule's. */
interface Found extends PathEntry {
  tree: TreeReader;
}

const SUBJECTS = 8;
const FOLDER_MODE = '40000';
const KINDS: Record<string, EntryKind> = {
  [FOLDER_MODE]: 'folder',
  '120000': 'link',
  [SUBMODULE_MODE]: 'submodule',
};

/**
 * A commit's files, read from the object store with no checkout. Links are never followed.
 * A path may lead into a submodule that the user has checked out. Files outside the cone count as absent.
 */
export class TreeReader {
  private readonly known = new Map<string, Promise<unknown>>();
  private readonly lookUps = new SharedRuns((paths: RepoPath[]) => conversionsOf(this.repository, paths));

  constructor(
    private readonly repository: ObjectStore,
    private readonly commit: CommitId,
  ) {}

  async entry(path: RepoPath): Promise<{ kind: EntryKind; mode: string; size: number } | undefined> {
    const found = await this.find(path);
    if (!found) return undefined;
    const size = isBlob(found) ? (await found.tree.repository.objects.info(found.id)).size : 0;
    return { kind: kindOf(found), mode: found.mode, size };
  }

  /** The bytes that git stores. */
  async read(path: RepoPath): Promise<Buffer | undefined> {
    const found = await this.find(path);
    if (!found || !isBlob(found)) return undefined;
    const { objects } = found.tree.repository;
    requireReadable(path, (await objects.info(found.id)).size);
    return objects.read(found.id);
  }

  /** Like `read`, but through the file's filter if it has one. */
  async content(path: RepoPath): Promise<Buffer | undefined> {
    const found = await this.find(path);
    if (!found || kindOf(found) !== 'file') return this.read(path);
    const { filter } = await found.tree.attributes(found.path);
    return filter ? smudged(found.tree.repository, found.path, found.id) : this.read(path);
  }

  /** By the attribute files of the user's checkout. */
  attributes(path: RepoPath): Promise<Conversions> {
    return this.once(`attributes ${path}`, async () => (await this.lookUps.join(path)).get(path) ?? {});
  }

  /** The path as the tree spells it, as far as it exists. */
  async spelling(path: RepoPath): Promise<RepoPath> {
    return (await this.walk(path.split('/').filter(Boolean))).spelled.join('/') as RepoPath;
  }

  /** Every file, link and submodule, but nothing inside a submodule. Callers share the array. */
  list(): Promise<RepoPath[]> {
    return this.once('list', async () => {
      const [all, outside] = await Promise.all([listPaths(this.repository, this.commit), this.outsideCone()]);
      return outside.size > 0 ? all.filter((path) => !outside.has(path)) : all;
    });
  }

  entries(): Promise<PathEntry[]> {
    return this.once('entries', async () => {
      const [all, outside] = await Promise.all([
        listEntries(this.repository, this.commit),
        this.outsideCone(),
      ]);
      return all.filter(({ path }) => !outside.has(path));
    });
  }

  /** The regular files among these paths, outside submodules and in the order given. */
  async filesAmong(paths: RepoPath[]): Promise<PathEntry[]> {
    const found = await mapInBatches(paths, (path) => this.find(path));
    return found.flatMap((each, at) =>
      each?.tree === this && each.path === paths[at] && kindOf(each) === 'file' ? each : [],
    );
  }

  /** The submodules of this tree itself. */
  submodules(): Promise<PathEntry[]> {
    return this.once('submodules', async () => {
      if (!(await this.folder(`${this.commit}^{tree}`)).has('.gitmodules')) return [];
      const folders = await listEntries(this.repository, this.commit, '-d');
      return folders.filter(({ mode }) => mode === SUBMODULE_MODE);
    });
  }

  /** The subjects of the last few commits up to this one, without merges. */
  subjects(): Promise<string[]> {
    return this.once('subjects', async () => {
      const args = [
        'log',
        '--no-show-signature',
        '--no-merges',
        `-${SUBJECTS}`,
        '--format=%s',
        this.commit,
        '--',
      ];
      return (await this.repository.git(args)).stdout.split('\n').filter(Boolean);
    });
  }

  filtered(): Promise<Set<RepoPath>> {
    return this.once('filtered', async () => filteredAmong(this.repository, await this.list()));
  }

  outsideCone(): Promise<Set<RepoPath>> {
    return this.once('cone', () => outsideCone(this.repository));
  }

  private async find(path: RepoPath): Promise<Found | undefined> {
    const { found } = await this.walk(path.split('/').filter(Boolean));
    return found && !(await found.tree.outsideCone()).has(found.path) ? found : undefined;
  }

  private async walk(names: string[]): Promise<{ spelled: string[]; found?: Found }> {
    const spelled = [...names];
    let entry: TreeEntry | undefined = { mode: FOLDER_MODE, id: `${this.commit}^{tree}` };
    for (const [depth, name] of names.entries()) {
      if (entry?.mode === SUBMODULE_MODE) {
        const [above, commit] = [spelled.slice(0, depth), entry.id as CommitId];
        const submodule = await this.repository.submodule(above.join('/') as RepoPath, commit);
        const inner = await submodule?.tree(commit).walk(names.slice(depth));
        return inner ? { ...inner, spelled: [...above, ...inner.spelled] } : { spelled };
      }
      if (entry?.mode !== FOLDER_MODE) return { spelled };
      const folder: Map<string, TreeEntry> = await this.folder(entry.id);
      const stored = folder.has(name) ? name : spellingAmong(folder.keys(), name, this.repository.ignoreCase);
      entry = folder.get((spelled[depth] = stored));
    }
    return { spelled, found: entry && { ...entry, path: spelled.join('/') as RepoPath, tree: this } };
  }

  private folder(id: string): Promise<Map<string, TreeEntry>> {
    return this.once(id, async () =>
      parseTree(await this.repository.objects.read(id), this.commit.length / 2),
    );
  }

  /** A failure is not remembered. */
  private once<Value>(key: string, work: () => Promise<Value>): Promise<Value> {
    const value = (this.known.get(key) as Promise<Value> | undefined) ?? work();
    this.known.set(key, value);
    value.catch(() => this.known.delete(key));
    return value;
  }
}

function kindOf({ mode }: TreeEntry): EntryKind {
  return KINDS[mode] ?? 'file';
}

function isBlob(entry: TreeEntry): boolean {
  return kindOf(entry) === 'file' || kindOf(entry) === 'link';
}
