import { posix } from 'node:path';
import { DeputyError } from '../contract/errors';
import { mapInBatches } from '../git/core/batches';
import type { CommitId, RepoPath } from '../git/core/ids';
import { parentsOf, toFolderPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import { inside, submodulesOf } from '../git/core/submodules';
import { Scope } from '../scope/scope';

const LINKS_FOLLOWED = 10;

/** A child's view of one commit, straight from git's object store. */
export class CommitFiles {
  constructor(
    private readonly repository: Repository,
    private readonly commit: CommitId,
  ) {}

  /** Follows links, as long as they stay inside the repository. */
  async read(path: RepoPath, hops = 0): Promise<Buffer | undefined> {
    const tree = this.repository.tree(this.commit);
    const entry = await tree.entry(path);
    if (entry?.kind === 'file') return tree.content(path);
    if (entry?.kind === 'folder' || entry?.kind === 'submodule')
      this.refuse(path, 'is a folder. Use list_files.');

    for (const step of entry ? [path] : parentsOf(path)) {
      const kind = (await tree.entry(step))?.kind;
      if (kind === 'submodule' && (await this.isUnavailable(step))) {
        this.refuse(step, 'is a submodule that the user has not checked out, so its files cannot be read.');
      }
      if (kind !== 'link') continue;
      const target = String(await tree.read(step));
      const real = posix.join(posix.dirname(step), target, path.slice(step.length));
      if (posix.isAbsolute(target) || real.split('/')[0] === '..' || hops === LINKS_FOLLOWED) {
        this.refuse(step, 'is a link that leads out of the repository. Leave it.');
      }
      return this.read(real as RepoPath, hops + 1);
    }
    return undefined;
  }

  async list(glob = '**'): Promise<string[]> {
    const { repository, commit } = this;
    const submodules = (await submodulesOf(repository, commit)).filter((each) => each.repository);
    const lists = await mapInBatches([{ path: '', commit, repository }, ...submodules], async (each) =>
      ((await each.repository?.tree(each.commit).list()) ?? []).map((path) => inside(each.path, path)),
    );
    const entered = new Set(submodules.map(({ path }) => path));
    const files = await Scope.parse([glob], repository.prefix).filter(lists.flat());
    if (entered.size > 0) files.sort();
    return files.filter((path) => !entered.has(path)).map((path) => toFolderPath(repository.prefix, path));
  }

  private async isUnavailable(submodule: RepoPath): Promise<boolean> {
    const all = await submodulesOf(this.repository, this.commit);
    return !all.find(({ path }) => path === submodule)?.repository;
  }

  private refuse(path: RepoPath, why: string): never {
    throw new DeputyError('invalid-request', `${toFolderPath(this.repository.prefix, path) || '.'} ${why}`);
  }
}
