import { DeputyError } from '../contract/errors';
import type { CommitId, RepoPath } from '../git/core/ids';
import { parentsOf, toFolderPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import type { Scope } from '../scope/scope';

const PATTERNS_NAMED = 20;

export const OUTSIDE_CONE = "is outside the user's sparse checkout. Leave it, and say so in your report.";

/** What a task may change: its scope, less submodules and what a sparse clone leaves out. */
export class Bounds {
  private constructor(
    private readonly repository: Repository,
    readonly scope: Scope,
    private readonly submodules: Set<RepoPath>,
    private readonly outsideCone: Set<RepoPath>,
  ) {}

  static async of(task: { repository: Repository; base: CommitId; scope: Scope }): Promise<Bounds> {
    const tree = task.repository.tree(task.base);
    const [submodules, outsideCone] = await Promise.all([tree.submodules(), tree.outsideCone()]);
    return new Bounds(task.repository, task.scope, new Set(submodules.map(({ path }) => path)), outsideCone);
  }

  allows(path: RepoPath): boolean {
    return (
      this.scope.permits(path, this.repository) && !this.submoduleOf(path) && !this.outsideCone.has(path)
    );
  }

  /** `note` goes after the path's name. */
  require(path: RepoPath, note = ''): void {
    if (this.allows(path)) return;
    const { prefix, patterns } = this.scope;
    const name = (toFolderPath(prefix, path) || '.') + note;
    const submodule = this.submoduleOf(path);
    if (submodule) {
      const message = `${name} is in the submodule ${toFolderPath(prefix, submodule)}, which no task can change from here. Describe the change in your report.`;
      throw new DeputyError('invalid-request', message);
    }
    if (this.outsideCone.has(path)) throw new DeputyError('invalid-request', `${name} ${OUTSIDE_CONE}`);
    const hint = this.scope.matches(path) ? ' Letter case counts.' : '';
    throw new DeputyError(
      'out-of-scope',
      `${name} is outside your scope (${patterns.slice(0, PATTERNS_NAMED).join(', ')}).${hint} Change only files within it, or ask for this one with request_scope.`,
    );
  }

  private submoduleOf(path: RepoPath): RepoPath | undefined {
    return [...parentsOf(path), path].find((each) => this.submodules.has(each));
  }
}
