import { isAbsolute } from 'node:path';
import { DeputyError } from '../contract/errors';
import { Emitter } from '../contract/events';
import { LIMITS } from '../contract/limits';
import { size } from '../contract/wording';
import { changesBetween } from '../git/core/changes';
import type { CommitId, RepoPath, TreeId } from '../git/core/ids';
import { pathWithin, toFolderPath, toRepoPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import type { WorktreePool } from '../git/pool/pool';
import type { Worktree } from '../git/pool/worktree';
import type { Scope } from '../scope/scope';
import { Bounds, OUTSIDE_CONE } from './bounds';
import { captureWorktree } from './capture';
import type { Capture, CaptureSource } from './capture';
import { CommitFiles } from './commit-files';
import { Draft } from './draft';
import { readHistory } from './git-history';
import type { HistoryQuestion } from './git-history';
import { searchCommit } from './search/search';
import type { Query } from './search/grep';
import { setStraysAside } from './strays';
import { WorktreeFiles, writtenPaths } from './worktree-files';

export type { Capture } from './capture';

const PATHS_NAMED = 20;

type WriteGuard = (paths: RepoPath[], write: () => Promise<void>) => Promise<void>;
type Waiting = <Value>(wait: () => Promise<Value>) => Promise<Value>;

export interface WorkspaceOptions extends CaptureSource {
  pool: WorktreePool;
  /** An earlier result to go on from. */
  start?: CommitId;
  /** The name under which edits are pinned while there is no worktree. */
  ref: string;
}

/**
 * The files of one task. They are read and edited in git's object store until something needs a worktree, so that
 * neither waits for a checkout. A read-only task always reads there, whatever its commands write.
 */
export class TaskWorkspace {
  /** The user may widen it while the task runs. */
  scope: Scope;
  /** Surrounds a file tool's wait for the checkout or for set-up, which is not the child's time. */
  waiting: Waiting = (wait) => wait();
  private readonly opened = new Emitter<Worktree>();
  readonly onDidOpen = this.opened.event;
  private readonly settled = new Emitter<void>();
  readonly onDidSettle = this.settled.event;
  private readonly repository: Repository;
  private readonly settling = new AbortController();
  private readonly draft: Draft;
  private drafting?: Promise<boolean>;
  private opening?: Promise<Worktree>;
  private open?: Worktree;
  private changedBy?: 'tools' | 'commands';
  private present?: Promise<CommitId>;
  private leftByCommands: RepoPath[] = [];
  private beforeLastCommand?: CommitId | TreeId;
  private guard: WriteGuard = (_, write) => write();

  constructor(private readonly options: WorkspaceOptions) {
    ({ repository: this.repository, scope: this.scope } = options);
    const { base, start = base, ref } = options;
    this.draft = new Draft(this.repository, { base, start, ref });
  }

  /** Begins the checkout in the background, if edits need one. A failure is thrown to the next caller of `worktree`. */
  prepare(): void {
    this.mayDraft()
      .then((drafts) => (drafts ? undefined : this.worktree()))
      .catch(() => undefined);
  }

  /** A full checkout, with the edits made so far. */
  worktree(): Promise<Worktree> {
    const { pool, owner, base, start = base } = this.options;
    const { draft, settling } = this;
    return (this.opening ??= draft.close().then(async () => {
      settling.signal.throwIfAborted();
      const worktree = await pool.acquire(owner, start, settling.signal, (made) => draft.applyTo(made));
      if (draft.hasEdits) this.changedBy ??= 'tools';
      this.opened.fire((this.open = worktree));
      return worktree;
    }));
  }

  /** Lets set-up, which works in the same folder, say when a tool's write may go ahead. */
  guardWrites(guard: WriteGuard): void {
    this.guard = guard;
  }

  /** Gives up a checkout that is still under way. */
  async settle(): Promise<void> {
    this.settling.abort();
    this.settled.fire();
    await Promise.allSettled([this.opening, this.draft.close()]);
  }

  async read(path: string): Promise<Buffer> {
    const bytes = await this.readBytes(path);
    if (bytes) return bytes;
    const outside = await this.repository.tree(this.options.base).outsideCone();
    if (outside.has(this.parse(path))) throw new DeputyError('invalid-request', `${path} ${OUTSIDE_CONE}`);
    const message = `${path} does not exist, or is ignored by git. Find the file with list_files or search.`;
    throw new DeputyError('invalid-request', message);
  }

  async readIfPresent(path: string): Promise<string | undefined> {
    const bytes = await this.readBytes(path);
    return bytes && new TextDecoder().decode(bytes);
  }

  async list(glob?: string): Promise<string[]> {
    return new CommitFiles(this.repository, await this.presentCommit()).list(glob);
  }

  async search(query: Query, signal: AbortSignal): Promise<string> {
    return searchCommit(this.repository, await this.presentCommit(), query, signal);
  }

  async gitRead(question: HistoryQuestion, signal: AbortSignal): Promise<string> {
    return readHistory(this.repository, await this.presentCommit(), question, signal);
  }

  /** As `write` takes it: after git's filters. */
  async readForEdit(path: string): Promise<Buffer | undefined> {
    const file = await this.inScope(path);
    const plain = (await this.mayDraft()) && (await this.draft.read(file));
    return plain ? plain.bytes : (await this.filesOnDisk()).read(file);
  }

  async write(path: string, bytes: Buffer): Promise<void> {
    const file = await this.inScope(path);
    await this.change([file], (files) => files.write(file, bytes));
  }

  async move(from: string, to: string): Promise<void> {
    const [source, target] = [await this.inScope(from), await this.inScope(to)];
    await this.change([source, target], (files) => files.move(source, target));
  }

  async remove(path: string): Promise<void> {
    const file = await this.inScope(path);
    await this.change([file], (files) => files.remove(file));
  }

  /** Records the task's files, so that one which the command moves out of the scope can be put back. */
  async beforeCommand(): Promise<void> {
    const { base, start = base } = this.options;
    const worktree = await this.worktree();
    const paths = [...this.leftByCommands, ...(await writtenPaths(worktree))];
    this.beforeLastCommand = paths.length > 0 ? await worktree.captureTree(paths) : start;
  }

  /** The paths are relative to the workspace folder. The notes are for the child. */
  async afterCommand(): Promise<{ setAside: string[]; notes: string[] }> {
    const worktree = await this.worktree();
    await worktree.requirePresent();
    await worktree.mendPointer();
    if (this.scope.patterns.length === 0) return { setAside: [], notes: [] };
    this.changedBy = 'commands';
    this.present = undefined;
    const { base, start = base } = this.options;
    const before = this.beforeLastCommand ? [this.beforeLastCommand] : [start, base];
    const { setAside, deleted, putBack, remaining } = await setStraysAside(this.source(), worktree, before);
    this.leftByCommands = [...remaining, ...putBack];
    this.beforeLastCommand = undefined;

    const named = (paths: RepoPath[]): string[] => paths.map((path) => toFolderPath(this.scope.prefix, path));
    const note = (text: string, paths: RepoPath[]): string[] =>
      paths.length > 0 ? [`${text}: ${named(paths.slice(0, PATHS_NAMED)).join(', ')}.`] : [];
    const tooLarge = `Files outside your scope and over ${size(LIMITS.setAsideFileBytes)} cannot be kept`;
    return {
      setAside: named(setAside),
      notes: [
        ...note('Files cannot be moved out of your scope, so these were put back', putBack),
        ...note(`${tooLarge}, so these were deleted`, deleted),
      ],
    };
  }

  /** `full` also looks for edits that no tool or command made. It never makes a worktree. */
  async capture({ full = false }: { full?: boolean } = {}): Promise<Capture> {
    const { pool, owner, base, start = base } = this.options;
    const worktree = full || this.changedBy ? (this.open ?? (await pool.find(owner))) : undefined;
    const scan = full || this.changedBy === 'commands' || start !== base;
    if (worktree) return captureWorktree(this.source(), worktree, { scan });
    const { commit } = this.draft;
    const changes = commit === base ? [] : await changesBetween(this.repository, base, commit);
    return { commit: changes.length > 0 ? commit : base, changes, outOfScope: [] };
  }

  /** A small checkout is soon made, and one that a follow-up inherits already holds the task's files. */
  private mayDraft(): Promise<boolean> {
    const { pool, owner } = this.options;
    return (this.drafting ??= this.repository
      .isLarge()
      .then(async (large) => large && !(await pool.find(owner))));
  }

  private source(): CaptureSource {
    return { ...this.options, scope: this.scope };
  }

  private bounds(): Promise<Bounds> {
    return Bounds.of(this.source());
  }

  private async filesOnDisk(): Promise<WorktreeFiles> {
    return new WorktreeFiles(await this.waiting(() => this.worktree()), await this.bounds());
  }

  private async readBytes(path: string): Promise<Buffer | undefined> {
    const file = this.parse(path);
    if (this.open && this.changedBy) return new WorktreeFiles(this.open, await this.bounds()).read(file);
    return new CommitFiles(this.repository, await this.presentCommit()).read(file);
  }

  private async presentCommit(): Promise<CommitId> {
    if (!this.changedBy) return this.draft.commit;
    return (this.present ??= this.capture().then(({ commit }) => commit));
  }

  private async change(
    paths: RepoPath[],
    work: (files: Draft | WorktreeFiles) => Promise<unknown>,
  ): Promise<void> {
    if ((await this.mayDraft()) && (await work(this.draft))) return;
    const files = await this.filesOnDisk();
    const write = async (): Promise<void> => {
      this.changedBy ??= 'tools';
      this.present = undefined;
      await work(files);
    };
    await this.waiting(() => this.guard(paths, write));
  }

  /** A command's output names files by their absolute paths in the worktree, and models copy those. */
  private parse(path: string): RepoPath {
    const own = this.open && isAbsolute(path) ? pathWithin(this.open.root, path) : undefined;
    return own ?? toRepoPath(this.repository.prefix, path);
  }

  /** Refuses before waiting for the checkout. The real path is judged again afterwards. */
  private async inScope(path: string): Promise<RepoPath> {
    const file = this.parse(path);
    (await this.bounds()).require(file);
    return file;
  }
}
