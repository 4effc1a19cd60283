import AsyncLock from 'async-lock';
import PQueue from 'p-queue';
import { DeputyError, messageOf } from '../../contract/errors';
import type { Settings } from '../../contract/settings';
import { count } from '../../contract/wording';
import { changesBetween } from '../../git/core/changes';
import type { CommitId, TreeId } from '../../git/core/ids';
import { pin, pinned, unpin } from '../../git/core/refs';
import type { Repository } from '../../git/core/repository';
import { WorktreePool, defaultWorktreeRoot } from '../../git/pool/pool';
import { poolFolder } from '../../git/pool/root';
import type { Worktree } from '../../git/pool/worktree';
import { massDeletion } from '../../workspace/deletions';
import { Stock } from '../../workspace/provision/stock';
import { TaskWorkspace } from '../../workspace/task-workspace';
import type { Capture } from '../../workspace/task-workspace';
import { keepVersion, versionOf } from '../../workspace/versions';
import { scopeOf } from '../state/claims';
import type { JournalEvent } from '../state/events';
import type { Ledger } from '../state/ledger';
import { hasChanges, hasEnded, isMergeable } from '../state/record';
import type { TaskRecord } from '../state/record';

type PoolKind = 'child' | 'verify';

/** What to do when most of a result is gone from its worktree. */
type OnMassDeletion = 'hold' | 'take' | 'put-back';

const resultRef = ({ id }: TaskRecord): string => `tasks/${id}/result`;

export function heldDeletionNote({ name, result }: TaskRecord): string | undefined {
  if (!result?.heldDeletions) return undefined;
  return `${count(result.heldDeletions, 'file')} in ${name}'s worktree had been deleted. That was not taken for an edit, so its result is as it was recorded before.`;
}

/** Lends worktrees to tasks, reads results out of them, and takes them back. */
export class Worktrees {
  private readonly pools = new Map<string, WorktreePool>();
  private readonly running = new Map<string, TaskWorkspace>();
  private readonly turns = new AsyncLock();
  private readonly underWay = new PQueue();

  constructor(
    private readonly repository: Repository,
    private readonly ledger: Ledger,
    private readonly settings: () => Settings,
  ) {}

  root(): string {
    return this.settings().worktree.root || defaultWorktreeRoot();
  }

  pool(kind: PoolKind, root: string = this.root()): WorktreePool {
    const key = `${kind} ${root}`;
    const pool = this.pools.get(key) ?? new WorktreePool(this.repository, { root, kind });
    this.pools.set(key, pool);
    return pool;
  }

  async stock(root: string = this.root()): Promise<Stock> {
    return new Stock(await poolFolder(this.repository, root, 'setup'));
  }

  /** For the task's run in this window, which settles it. */
  workspaceOf(task: TaskRecord): TaskWorkspace {
    const workspace = this.filesOf(task);
    this.running.set(task.id, workspace);
    workspace.onDidSettle(() => this.running.delete(task.id));
    return workspace;
  }

  async has(task: TaskRecord): Promise<boolean> {
    return (await this.find(task)) !== undefined;
  }

  async pinned(task: TaskRecord, result: Capture): Promise<JournalEvent> {
    const versions = [task.result, result].filter((each) => each?.changes.length) as Capture[];
    await Promise.all([
      ...versions.map((version) => keepVersion(this.repository, task.id, version)),
      result.changes.length > 0 && pin(this.repository, { [resultRef(task)]: result.commit }),
      result.base && pin(this.repository, { [`tasks/${task.id}/base`]: result.base }),
    ]);
    return { type: 'result-captured', id: task.id, result };
  }

  /**
   * Brings a finished task's result up to what is in its worktree, such as edits made by hand.
   * `setStraysAside` makes the worktree fit to work in again, which also undoes a mass deletion.
   */
  recapture(id: string, { setStraysAside = false }: { setStraysAside?: boolean } = {}): Promise<TaskRecord> {
    const onMassDeletion = setStraysAside ? 'put-back' : 'hold';
    return this.inTurn(this.ledger.get(id), () => this.refresh(id, onMassDeletion, setStraysAside));
  }

  /** A person's answer to `heldDeletionNote`. Deletions outside the scope are undone either way. */
  settleDeletions(id: string, choice: 'take' | 'put-back'): Promise<TaskRecord> {
    return this.inTurn(this.ledger.get(id), () => this.refresh(id, choice, true));
  }

  /** Makes `tree` a finished task's result, on a new base if one is given. Earlier versions stay pinned. */
  recordVersion(id: string, version: { tree: TreeId; base?: CommitId; why: string }): Promise<TaskRecord> {
    return this.inTurn(this.ledger.get(id), async () => {
      const known = this.ledger.get(id);
      if (!isMergeable(known)) throw new DeputyError('invalid-request', `${known.name} has no open result.`);
      const task = await this.refresh(id, 'put-back', true);
      if (!(await this.sameFiles(known.result?.commit, task.result?.commit))) {
        throw new DeputyError('stale', `${task.name}'s worktree was edited meanwhile. Verify it again.`);
      }
      const { base = task.base ?? task.snapshot.commit } = version;
      const result = await versionOf(
        { repository: this.repository, base, scope: scopeOf(task) },
        version.tree,
      );
      const captured = await this.pinned(task, result);
      // The worktree goes first. Left behind by a crash, it would be read as an edit that undoes this version.
      await (await this.find(task))?.switchTo(result.commit);
      await this.ledger.appendDurably([captured, { type: 'task-noticed', id, text: version.why }]);
      return this.ledger.get(id);
    });
  }

  /** The result of a task whose window died, possibly in the middle of a command. */
  async salvage(task: TaskRecord): Promise<Capture> {
    const inWorktree = (await this.has(task)) && (await this.read(task, 'take', true));
    return inWorktree || this.filesOf(task, await pinned(this.repository, resultRef(task))).capture();
  }

  /** Gives the folder in which a person can work on an open result. */
  visit(id: string): Promise<string> {
    return this.inTurn(this.ledger.get(id), async () => {
      const task = this.ledger.get(id);
      const path = task.worktree && !hasEnded(task) ? task.worktree : await this.reopen(task);
      await this.ledger.appendDurably([{ type: 'worktree-opened', id, path, visited: true }]);
      return path;
    });
  }

  /** Returns why the worktree was kept, if it was. `current` says that its result was read a moment ago. */
  release(id: string, options: { current?: boolean; visited?: boolean } = {}): Promise<string | undefined> {
    return this.inTurn(this.ledger.get(id), async () => {
      const task = this.ledger.get(id);
      if (this.isLeased(task)) return `${task.name} is still open`;
      if (task.visited && !options.visited) return `${task.name}'s worktree was opened by hand`;
      try {
        if (!options.current) await this.pinLateEdits(task);
      } catch (error) {
        return `it could not be inspected: ${messageOf(error)}`;
      }
      if (this.isLeased(task)) return `${task.name} was reopened`;
      await this.pool('child', task.lease.root).release(task.lease.owner);
      if (task.worktree) this.ledger.append([{ type: 'worktree-released', id }]);
      return undefined;
    });
  }

  /** A snapshot holds untracked files, so it is kept no longer than something needs it. */
  async unpinUnused(task: TaskRecord): Promise<void> {
    if (!hasChanges(task)) await unpin(this.repository, [`tasks/${task.id}/base`, resultRef(task)]);
  }

  /** Resolves when nothing is being read from the task's worktree or done to it. */
  async quiet(task: TaskRecord): Promise<void> {
    await this.inTurn(task, async () => {});
  }

  async idle(): Promise<void> {
    await this.underWay.onIdle();
    await Promise.all([...this.pools.values()].map((pool) => pool.idle()));
  }

  private filesOf(task: TaskRecord, start = task.result?.commit): TaskWorkspace {
    return new TaskWorkspace({
      repository: this.repository,
      pool: this.pool('child', task.lease.root),
      owner: task.lease.owner,
      base: task.base ?? task.snapshot.commit,
      start,
      ref: resultRef(task),
      scope: scopeOf(task),
    });
  }

  private async reopen(task: TaskRecord): Promise<string> {
    if (isMergeable(task)) return (await this.filesOf(task).worktree()).folder;
    const running = task.scope.length > 0 && this.running.get(task.id);
    if (running) {
      const opened = await running.worktree().catch((error: unknown) => {
        if (this.running.has(task.id)) throw error;
        throw new DeputyError('stale', `${task.name} ended meanwhile. Open its worktree again.`);
      });
      return opened.folder;
    }
    const why = hasEnded(task) ? 'has no open changes, so it has no worktree' : 'has no worktree yet';
    throw new DeputyError('invalid-request', `${task.name} ${why}.`);
  }

  private isLeased(task: TaskRecord): boolean {
    this.ledger.refresh();
    return this.ledger.unsettled().some((other) => other.lease.owner === task.lease.owner);
  }

  private find({ lease }: TaskRecord): Promise<Worktree | undefined> {
    return this.pool('child', lease.root).find(lease.owner);
  }

  private async refresh(id: string, onMassDeletion: OnMassDeletion, tidy: boolean): Promise<TaskRecord> {
    const task = this.ledger.get(id);
    const result = await this.read(task, onMassDeletion, tidy);
    if (result && (task.uncaptured !== undefined || !(await this.isSame(task.result, result)))) {
      const text = heldDeletionNote({ ...task, result });
      const notices: JournalEvent[] = text ? [{ type: 'task-noticed', id, text }] : [];
      await this.ledger.appendDurably([await this.pinned(task, result), ...notices]);
    }
    return this.ledger.get(id);
  }

  /** `tidy` sets strays aside. */
  private async read(
    task: TaskRecord,
    onMassDeletion: OnMassDeletion,
    tidy: boolean,
  ): Promise<Capture | undefined> {
    if (task.scope.length === 0 || !task.base) return undefined;
    const workspace = this.filesOf(task);
    const worktree = await this.find(task);
    const recorded = task.result;
    if (!worktree) {
      // Whatever kept the result from being whole went with the worktree.
      const flawed = task.uncaptured !== undefined || recorded?.outOfScope.length || recorded?.heldDeletions;
      return flawed ? workspace.capture() : undefined;
    }
    const now = await workspace.capture({ full: true });
    const gone =
      recorded && onMassDeletion !== 'take' && (await massDeletion(this.repository, worktree, recorded, now));
    if (gone) {
      if (onMassDeletion === 'hold')
        return { ...recorded, outOfScope: [], heldDeletions: gone.inScope.length + gone.outOfScope.length };
      await worktree.restore(gone.outOfScope);
      await worktree.put(gone.inScope);
    }
    if (!tidy) return now;
    await workspace.afterCommand();
    return gone || now.outOfScope.length > 0 ? workspace.capture({ full: true }) : now;
  }

  private async pinLateEdits(task: TaskRecord): Promise<void> {
    const result = await this.read(task, 'put-back', true);
    if (!result || (await this.sameFiles(task.result?.commit ?? task.base, result.commit))) return;
    if (task.disposition === 'discarded') return this.ledger.appendDurably([await this.pinned(task, result)]);
    const name = `tasks/${task.id}/late-edits`;
    await pin(this.repository, { [name]: result.commit });
    const text = `Its worktree was edited after it ended. Those edits are in refs/deputy/${name}.`;
    await this.ledger.appendDurably([{ type: 'task-noticed', id: task.id, text }]);
  }

  private async isSame(before: Capture | undefined, now: Capture): Promise<boolean> {
    return (
      before?.outOfScope.join('\0') === now.outOfScope.join('\0') &&
      before.heldDeletions === now.heldDeletions &&
      this.sameFiles(before.commit, now.commit)
    );
  }

  private async sameFiles(before?: CommitId, now?: CommitId): Promise<boolean> {
    if (!before || !now || before === now) return before === now;
    return (await changesBetween(this.repository, before, now)).length === 0;
  }

  private inTurn<Value>({ lease: { owner } }: TaskRecord, work: () => Promise<Value>): Promise<Value> {
    return this.underWay.add(() => this.turns.acquire(owner, work));
  }
}
