import type { AgentCatalog } from '../agents/catalog';
import { chooseModel } from '../models/choose-model';
import type { Models } from '../models/model';
import type { Traffic } from '../models/traffic';
import { DeputyError } from '../contract/errors';
import { Emitter } from '../contract/events';
import type { Event } from '../contract/events';
import type { Group } from '../contract/group';
import type { CommandStep, Settings } from '../contract/settings';
import type { TaskRequest } from '../contract/task';
import type { TranscriptEntry } from '../contract/transcript';
import type { RepoPath } from '../git/core/ids';
import { toFolderPath } from '../git/core/paths';
import { Repository } from '../git/core/repository';
import type { Snapshots } from '../git/snapshots/snapshot';
import type { Shell } from '../shell/shell';
import { proposeCommands } from '../verify/proposals';
import type { DelegateOptions } from './start/admission';
import type { Approvals } from './parts/approvals';
import { changesOf } from './state/changes';
import type { Change } from './state/changes';
import { Checks } from './merge/checks';
import type { CheckRun, VerifyOptions } from './merge/checks';
import { cleanUp, diskUse } from './upkeep/clean-up';
import type { CleanUp } from './upkeep/clean-up';
import { Context } from './parts/parts';
import type { Notice, Shared } from './parts/parts';
import type { Live, StreamEvent } from './parts/conversations';
import { discard, restore } from './merge/discard';
import { listFilesNow, mostRequests, previewScope } from './start/estimates';
import type { ScopePreview } from './start/estimates';
import type { MergeRecord, StoredVerification } from './state/events';
import { failurePrompt } from './merge/failure-note';
import { continuationOf } from './start/follow-up';
import type { Continuation } from './start/follow-up';
import { Ledger } from './state/ledger';
import { dependants, latest, waitingBehind, withPredecessors } from './state/lineage';
import { previewOf } from './merge/merge-preview';
import type { MergePreview } from './merge/merge-preview';
import { Merges } from './merge/merges';
import type { MergeOptions, MergeResult } from './merge/merges';
import { delegationMessages } from './state/delegation-messages';
import type { DelegationMessage } from './state/delegation-messages';
import { Peers } from './run/peers';
import type { Questions } from './parts/questions';
import { hasEnded, holdsScope, samePlace } from './state/record';
import type { TaskRecord } from './state/record';
import { Runs } from './run/scheduler';
import { select } from './merge/selection';
import { setKey } from './state/state';
import { until } from './state/until';
import type { WaitOptions } from './state/until';
import { Upkeep } from './upkeep/upkeep';

/** A scope is previewed at each keystroke, and listing a large repository is slow. */
const LISTING_MS = 5_000;

/** Everything that can be done in one workspace folder. The panel, the commands, chat and the API all come here. */
export class Engine {
  readonly folder: string;
  readonly repository: Repository;
  readonly snapshots: Snapshots;
  readonly catalog: AgentCatalog;
  readonly shell: Shell;
  readonly traffic: Traffic;
  readonly models: Models;
  readonly questions: Pick<Questions, 'pending' | 'answer'>;
  readonly approvals: Pick<Approvals, 'rememberSteps' | 'forget'>;
  readonly peers: Peers;
  readonly onDidStream: Event<StreamEvent>;
  readonly onDidNotify: Event<Notice>;
  private readonly changed = new Emitter<Change>();
  readonly onDidChange = this.changed.event;
  private readonly ledger: Ledger;
  private readonly runs: Runs;
  private readonly checks: Checks;
  private readonly merges: Merges;
  private readonly upkeep: Upkeep;
  private listing: { at: number; files: Promise<RepoPath[]> } | undefined;

  private constructor(private readonly context: Context) {
    const { conversations, ledger } = context;
    ({ folder: this.folder, repository: this.repository, snapshots: this.snapshots } = context);
    ({ catalog: this.catalog, shell: this.shell, questions: this.questions, ledger: this.ledger } = context);
    this.approvals = context.approvals;
    this.traffic = context.shared.traffic;
    this.models = context.shared.services.models;
    this.onDidStream = conversations.onDidStream;
    this.onDidNotify = context.notices.event;
    this.runs = new Runs(context);
    this.checks = new Checks(context, this.runs.closed);
    this.merges = new Merges(context);
    this.peers = new Peers(context, this.runs);
    this.upkeep = new Upkeep(context, this.merges, this.runs.closed);

    conversations.onDidProgress((id) => this.changed.fire({ kind: 'live', id }));
    context.questions.onDidChange(() => this.changed.fire({ kind: 'questions' }));
    this.checks.onDidChange(() => this.changed.fire({ kind: 'gate' }));
    ledger.onDidApply((event) => {
      for (const change of changesOf(ledger, event)) if (this.concerns(change)) this.changed.fire(change);
      if (event.type === 'task-finished' && this.runs.has(event.id)) {
        context.inBackground(this.checks.verifyUnasked(ledger.get(event.id)));
      }
    });
  }

  /** `announce` sees the engine before recovery starts, and so hears what recovery has to say. */
  static async open(shared: Shared, folder: string, announce: (engine: Engine) => void): Promise<Engine> {
    const repository = await Repository.open(folder);
    const context = new Context(shared, folder, repository, await Ledger.open(repository.stateDir));
    const engine = new Engine(context);
    announce(engine);
    for (const problem of context.ledger.problems) context.warn(problem);
    await engine.upkeep.start();
    engine.peers.resume();
    return engine;
  }

  settings(): Settings {
    return this.context.settings();
  }

  /** This folder's open and recent tasks. `loadHistory` adds the rest. */
  tasks(): TaskRecord[] {
    return [...this.ledger.state.tasks.values()].filter((task) => this.owns(task));
  }

  /** Those that run or hold a scope. */
  unsettled(): TaskRecord[] {
    return this.ledger.unsettled().filter((task) => this.owns(task));
  }

  owns({ place }: Pick<TaskRecord, 'place'>): boolean {
    return samePlace(place, this.context.place);
  }

  async loadHistory(): Promise<void> {
    await this.ledger.loadHistory();
    this.ledger.refresh();
  }

  find(id: string): TaskRecord | undefined {
    return this.ledger.find(id);
  }

  task(idOrName: string): Promise<TaskRecord> {
    return this.ledger.resolve(idOrName);
  }

  latest(id: string): TaskRecord | undefined {
    return latest(this.ledger, id);
  }

  dependants(id: string): TaskRecord[] {
    return dependants(this.ledger, id);
  }

  waitingBehind(id: string): TaskRecord[] {
    return waitingBehind(this.ledger, this.ledger.get(id));
  }

  runsHere(id: string): boolean {
    return this.runs.has(id);
  }

  live(id: string): Live | undefined {
    return this.context.conversations.live(id);
  }

  async transcript(id: string): Promise<TranscriptEntry[]> {
    return this.context.conversations.read((await this.task(id)).id);
  }

  async messages(id: string): Promise<DelegationMessage[]> {
    return delegationMessages(await this.task(id));
  }

  auditLogPath(): Promise<string> {
    return this.context.audit.path();
  }

  delegate(request: TaskRequest, options: DelegateOptions = {}): Promise<TaskRecord> {
    if (options.origin === 'user') this.traffic.forgetRefusals();
    return this.runs.start(request, options);
  }

  previewScope(patterns: string[], after: string[] = []): Promise<ScopePreview> {
    return previewScope(this.context, patterns, after, () => this.listFiles());
  }

  /** Relative to the workspace folder. */
  async files(): Promise<string[]> {
    return (await this.listFiles()).map((path) => toFolderPath(this.repository.prefix, path));
  }

  mostRequests(requests: TaskRequest[]): Promise<number> {
    return mostRequests(this.context, requests);
  }

  followUp(id: string, prompt: string): Promise<TaskRecord> {
    return this.continue(id, { kind: 'follow-up', prompt });
  }

  resume(id: string): Promise<TaskRecord> {
    return this.continue(id, { kind: 'resume' });
  }

  /** Has the child make its change again, on the user's present files. */
  redo(id: string): Promise<TaskRecord> {
    return this.continue(id, { kind: 'redo' });
  }

  cancel(id: string): Promise<TaskRecord> {
    return this.runs.cancel(id);
  }

  async stopAll(): Promise<void> {
    await Promise.all([this.runs.stopAll(), this.checks.stop()]);
  }

  /** Takes effect at the task's next round, or in its follow-up. */
  async changeModel(idOrName: string, requested: string): Promise<void> {
    const { id } = await this.task(idOrName);
    const { model } = await chooseModel(this.models, { requested });
    await this.ledger.commit([{ type: 'model-changed', id, model: model.id }]);
  }

  async wait(ids?: string[], options?: WaitOptions): Promise<TaskRecord[]> {
    this.ledger.refresh();
    const tasks = ids
      ? await Promise.all(ids.map((id) => this.task(id)))
      : this.unsettled().filter((task) => !hasEnded(task));
    const now = (): TaskRecord[] => tasks.map(({ id }) => this.ledger.get(id));
    await until(this.ledger, () => now().every(hasEnded), options);
    await this.runs.woundUp(tasks.map((task) => task.id));
    return now();
  }

  async previewMerge(ids: string[]): Promise<MergePreview> {
    return previewOf(this.context, await select(this.context, ids));
  }

  /** The newest verdict for these tasks and their predecessors, whether or not it is stale. */
  lastVerification(ids: string[]): StoredVerification | undefined {
    const together = withPredecessors(this.ledger, ids).filter(holdsScope);
    return this.ledger.state.verifications.get(setKey(together.map((task) => task.id)));
  }

  checkRuns(): CheckRun[] {
    return this.checks.runs();
  }

  stopChecks(ids: string[]): Promise<void> {
    return this.checks.stop(ids);
  }

  async proposals(): Promise<{ checks: CommandStep[]; setup: CommandStep[] }> {
    return proposeCommands(
      this.repository.tree((await this.snapshots.take()).commit),
      this.repository.prefix,
    );
  }

  verify(ids: string[], options?: VerifyOptions): Promise<StoredVerification> {
    return this.checks.verify(ids, options);
  }

  merge(ids: string[], options?: MergeOptions): Promise<MergeResult> {
    return this.merges.merge(ids, options);
  }

  /** Edits to other files while the checks run do not block it. They are named and logged. */
  async verifyAndMerge(ids: string[], options: MergeOptions = {}): Promise<MergeResult> {
    await this.checks.verify(ids, { interactive: true });
    return this.merges.merge(ids, { ...options, anyway: true }, true);
  }

  /** `ids` are the tasks that were verified together. */
  async sendFailureBack(id: string, ids: string[] = [id]): Promise<TaskRecord> {
    return this.followUp(id, failurePrompt(this.lastVerification(ids)));
  }

  lastMerge(): MergeRecord | undefined {
    return this.merges.last();
  }

  undoMerge(): Promise<MergeResult> {
    return this.merges.undo();
  }

  async discard(idOrName: string): Promise<void> {
    const { id } = await this.runs.cancel(idOrName);
    await this.checks.stop([id]);
    await discard(this.context, id);
  }

  restore(id: string): Promise<TaskRecord> {
    return restore(this.context, id);
  }

  async visitWorktree(id: string): Promise<string> {
    return this.context.worktrees.visit((await this.task(id)).id);
  }

  cleanUp(): Promise<CleanUp> {
    return cleanUp(this.context);
  }

  diskUse(): Promise<number> {
    return diskUse(this.context);
  }

  groups(): Group[] {
    return [...this.ledger.state.groups.values()].filter((each) => this.owns(each)).map(({ group }) => group);
  }

  group(id: string): Group | undefined {
    return this.ledger.state.groups.get(id)?.group;
  }

  saveGroup(group: Group): Promise<void> {
    return this.ledger.commit([{ type: 'group-saved', place: this.context.place, group }]);
  }

  /** `change` sees what other windows have written, may throw, and may run twice. */
  async updateGroup(id: string, change: (group: Group) => Group): Promise<Group> {
    const current = (): Group => {
      const group = this.group(id);
      if (group) return group;
      throw new DeputyError('unknown-task', `There is no plan or review "${id}".`);
    };
    await this.ledger.commit(() => {
      const group = change(current());
      return group === current() ? [] : [{ type: 'group-saved', place: this.context.place, group }];
    });
    return current();
  }

  /** Resolves once nothing goes on in the background, such as taking back a worktree. */
  idle(): Promise<void> {
    return this.context.idle();
  }

  async dispose(): Promise<void> {
    const stopped = this.runs.dispose();
    this.upkeep.dispose();
    await Promise.all([stopped, this.checks.stop(), this.merges.idle()]);
    await this.context.dispose();
  }

  private concerns(change: Change): boolean {
    if (!('id' in change)) return true;
    const { tasks, groups, peers } = this.ledger.state;
    const subject = { task: tasks, live: tasks, group: groups, peer: peers }[change.kind].get(change.id);
    return subject !== undefined && this.owns(subject);
  }

  private listFiles(): Promise<RepoPath[]> {
    if (!this.listing || Date.now() - this.listing.at > LISTING_MS) {
      this.listing = { at: Date.now(), files: listFilesNow(this.context) };
    }
    return this.listing.files;
  }

  private async continue(id: string, how: Continuation): Promise<TaskRecord> {
    const { request, provenance } = await continuationOf(this.context, id, how);
    this.traffic.forgetRefusals();
    const task = await this.runs.start(request, provenance);
    if (task.follows) this.context.inBackground(this.retire(task.follows, task));
    return task;
  }

  /** A handle that was continued needs no verdict, nor a worktree unless its successor shares it. */
  private async retire(id: string, successor: TaskRecord): Promise<void> {
    await this.checks.stop([id]);
    if (successor.lease.owner === successor.id) await this.context.worktrees.release(id);
  }
}
