import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { DeputyError, messageOf } from '../../contract/errors';
import { GitFailure, runGit, type GitOptions, type GitOutput } from './command';
import type { CommitId, RepoPath } from './ids';
import { ObjectReader } from './objects';
import { TreeReader } from './tree';
import { requireSupportedGit } from './version';

export type { GitOptions } from './command';

const CACHED_TREES = 16;
/** An index of about 1,400 files. Up to there, a checkout or a scan is over before anything cleverer has begun. */
const SMALL_INDEX_BYTES = 128 * 2 ** 10;
const FACTS = ['--show-toplevel', '--git-dir', '--git-common-dir', '--show-prefix', '--show-object-format'];

/** The user's repository, seen from one workspace folder. Every path here is a real path. */
export class Repository {
  readonly stateDir: string;
  readonly objects: ObjectReader;
  private readonly trees = new Map<CommitId, TreeReader>();
  private readonly submodules = new Map<RepoPath, Promise<Repository | undefined>>();

  private constructor(
    readonly root: string,
    readonly gitDir: string,
    readonly commonDir: string,
    readonly folder: string,
    /** The workspace folder below the root: '' or 'packages/a/'. */
    readonly prefix: string,
    /** 'sha1' or 'sha256'. */
    readonly objectFormat: string,
    /** Its file system takes `a` and `A` for one name. */
    readonly ignoreCase: boolean,
  ) {
    this.stateDir = join(commonDir, 'deputy');
    this.objects = new ObjectReader(root);
  }

  static async open(folder: string): Promise<Repository> {
    try {
      const cwd = await realpath(folder);
      const [version, places, folds] = await Promise.all([
        runGit(['version'], { cwd }),
        runGit(['rev-parse', ...FACTS], { cwd }),
        runGit(['config', '--type=bool', '--default=false', 'core.ignoreCase'], { cwd }),
      ]);
      requireSupportedGit(version.bytes.toString());
      const [root = '', gitDir = '', commonDir = '', prefix = '', format = ''] = places.bytes
        .toString()
        .split('\n');
      const real = (path: string): Promise<string> => realpath(resolve(cwd, path));
      const ignoreCase = folds.bytes.includes('true');
      return new Repository(
        await real(root),
        await real(gitDir),
        await real(commonDir),
        cwd,
        prefix,
        format,
        ignoreCase,
      );
    } catch (error) {
      throw error instanceof DeputyError ? error : new DeputyError('no-repository', whyNot(folder, error));
    }
  }

  /** Runs in the root unless told otherwise. Throws, with git's own words, on an exit code not allowed. */
  async git(args: string[], options?: GitOptions): Promise<{ stdout: string; exitCode: number }> {
    const { bytes, exitCode } = await this.gitBytes(args, options);
    return { stdout: bytes.toString(), exitCode };
  }

  gitBytes(args: string[], options: GitOptions = {}): Promise<GitOutput> {
    return runGit(args, { ...options, cwd: options.cwd ?? options.workTree ?? this.root });
  }

  /** For a command that prints one object id. */
  async gitId<Id extends string>(args: string[], options?: GitOptions): Promise<Id> {
    return (await this.git(args, options)).stdout.trim() as Id;
  }

  async isLarge(): Promise<boolean> {
    return ((await stat(join(this.gitDir, 'index')).catch(() => undefined))?.size ?? 0) > SMALL_INDEX_BYTES;
  }

  tree(commit: CommitId): TreeReader {
    const reader = this.trees.get(commit) ?? new TreeReader(this, commit);
    this.trees.delete(commit);
    this.trees.set(commit, reader);
    for (const oldest of [...this.trees.keys()].slice(0, -CACHED_TREES)) this.trees.delete(oldest);
    return reader;
  }

  /** The user's own checkout of a submodule, if they have one that holds the commit. */
  async submodule(path: RepoPath, commit: CommitId): Promise<Repository | undefined> {
    const root = join(this.root, path);
    if (!existsSync(join(root, '.git'))) return undefined;
    const opening = this.submodules.get(path) ?? Repository.open(root).catch(() => undefined);
    this.submodules.set(path, opening);
    const submodule = await opening;
    if (!submodule) this.submodules.delete(path);
    return (await submodule?.objects.info(commit).catch(() => undefined)) && submodule;
  }

  dispose(): void {
    for (const opening of this.submodules.values()) void opening.then((submodule) => submodule?.dispose());
    this.trees.clear();
    this.objects.close();
  }
}

function whyNot(folder: string, error: unknown): string {
  const said = error instanceof GitFailure ? error.stderr : '';
  if (said.includes('ENOENT')) return 'Git was not found. Install git 2.38 or later and put it on the PATH.';
  if (said.includes('not a git repository')) {
    return `${folder} is not in a git repository. Run "git init" there, or open a folder that is.`;
  }
  if (said.includes('work tree')) {
    return `${folder} is a bare repository or git's own folder. Open a checkout instead.`;
  }
  return `The repository at ${folder} cannot be opened. ${messageOf(error)}`;
}
