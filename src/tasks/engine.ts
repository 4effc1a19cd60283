import { Emitter } from '../contract/events';
import type { Event } from '../contract/events';
import { Repository } from '../git/core/repository';
import { Checks } from './merge/checks';
import { Gate } from './merge/gate';
import { Merges } from './merge/merges';
import { Rivals } from './merge/rivals';
import type { StreamEvent } from './parts/conversations';
import { createParts } from './parts/parts';
import type { Notice, Parts, Shared } from './parts/parts';
import { AllQuestions } from './parts/windows/all-questions';
import type { Advance } from './parts/windows/other-windows';
import { Peers } from './run/peers';
import { Runs } from './run/runs';
import { Scheduler } from './run/scheduler';
import { Tasks } from './run/tasks';
import { Estimates } from './start/estimates';
import { changesOf } from './state/changes';
import type { Change } from './state/changes';
import { Groups } from './state/groups';
import { Ledger } from './state/ledger';
import { Liaison } from './upkeep/liaison';
import { Upkeep } from './upkeep/upkeep';

/** One workspace folder. The panel, the commands, chat and the API all come here. */
export class Engine {
  readonly tasks: Tasks;
  readonly runs: Runs;
  readonly gate: Gate;
  readonly rivals: Rivals;
  readonly upkeep: Upkeep;
  readonly groups: Groups;
  readonly estimates: Estimates;
  readonly peers: Peers;

  readonly repository: Repository;
  readonly settings: Parts['settings'];
  readonly snapshots: Parts['snapshots'];
  readonly catalog: Parts['catalog'];
  readonly shell: Parts['shell'];
  readonly traffic: Parts['traffic'];
  readonly models: Parts['models'];
  readonly questions: AllQuestions;
  readonly approvals: Pick<Parts['approvals'], 'hasApprovedSteps' | 'rememberSteps' | 'forget'>;
  readonly audit: Pick<Parts['audit'], 'path'>;

  private readonly changed = new Emitter<Change>();
  readonly onDidChange = this.changed.event;
  readonly onDidStream: Event<StreamEvent>;
  /** Stands in for `onDidStream` where another process runs the task. */
  readonly onDidAdvanceElsewhere: Event<Advance>;
  readonly onDidNotify: Event<Notice>;

  private readonly scheduler: Scheduler;
  private readonly checks: Checks;
  private readonly merges: Merges;
  private readonly liaison: Liaison;

  private constructor(
    readonly folder: string,
    private readonly parts: Parts,
  ) {
    const { conversations, ledger } = parts;
    ({ repository: this.repository, settings: this.settings, snapshots: this.snapshots } = parts);
    ({ catalog: this.catalog, shell: this.shell, traffic: this.traffic, models: this.models } = parts);
    ({ approvals: this.approvals, audit: this.audit } = parts);
    this.questions = new AllQuestions(parts);
    this.onDidAdvanceElsewhere = parts.otherWindows.onDidAdvance;
    this.onDidStream = conversations.onDidStream;
    this.onDidNotify = parts.notices.event;

    const scheduler = (this.scheduler = new Scheduler(parts));
    const checks = (this.checks = new Checks(parts, scheduler.closed));
    this.merges = new Merges(parts);
    this.tasks = new Tasks(parts, scheduler);
    this.runs = new Runs(parts, scheduler, (ids) => checks.stop(ids));
    this.gate = new Gate(parts, checks, this.merges, this.runs);
    this.rivals = new Rivals(parts, scheduler, checks);
    this.upkeep = new Upkeep(parts, this.merges, scheduler.closed);
    this.groups = new Groups(ledger, parts.place);
    this.estimates = new Estimates(parts);
    this.peers = new Peers(parts, scheduler);
    this.liaison = new Liaison(parts, scheduler);

    conversations.onDidProgress((id) => this.changed.fire({ kind: 'live', id }));
    parts.questions.onDidChange(() => this.changed.fire({ kind: 'questions' }));
    parts.otherWindows.onDidChange((change) => this.changed.fire(change));
    checks.onDidChange(() => this.changed.fire({ kind: 'gate' }));
    this.rivals.onDidChange(() => this.changed.fire({ kind: 'gate' }));
    ledger.onDidApply((event) => {
      for (const change of changesOf(ledger, event)) if (this.concerns(change)) this.changed.fire(change);
      if (event.type === 'task-merged' || event.type === 'task-discarded' || event.type === 'task-superseded')
        checks.further.stop([event.id]);
      if (event.type === 'task-discarded' && event.lostTo) parts.chores.add(checks.stop([event.id]));
      if (event.type === 'task-finished' && scheduler.has(event.id)) {
        parts.chores.add(checks.verifyUnasked(ledger.get(event.id)));
        parts.chores.add(this.rivals.rankUnasked(ledger.get(event.id)));
      }
    });
  }

  /** Follows the journal, and changes nothing. `announce` sees the engine before it gives any warning. */
  static async open(shared: Shared, folder: string, announce: (engine: Engine) => void): Promise<Engine> {
    const repository = await Repository.open(folder);
    const parts = createParts(shared, folder, repository, await Ledger.open(repository.stateDir));
    const engine = new Engine(folder, parts);
    announce(engine);
    await Promise.all([engine.upkeep.follow(), engine.liaison.follow()]);
    return engine;
  }

  /** Also recovers what dead processes left, and delivers peers' mail. An editor or a server calls it. */
  async serve(): Promise<void> {
    await this.upkeep.serve();
    this.peers.resume();
  }

  /** Resolves once nothing goes on in the background, such as taking back a worktree. */
  async idle(): Promise<void> {
    const { chores, audit, worktrees } = this.parts;
    await chores.idle();
    await Promise.all([audit.idle(), worktrees.idle()]);
  }

  async dispose(): Promise<void> {
    const { shell, ledger, presence, repository } = this.parts;
    const stopped = this.scheduler.dispose();
    this.upkeep.dispose();
    this.liaison.dispose();
    await Promise.all([stopped, this.checks.stop(), this.merges.idle()]);
    await this.parts.provisioner.stop();
    await this.idle();
    await Promise.all([shell.dispose(), ledger.close(), presence.dispose()]);
    repository.dispose();
  }

  private concerns(change: Change): boolean {
    if (!('id' in change)) return true;
    const { tasks, groups, peers } = this.parts.ledger.state;
    const subject = { task: tasks, live: tasks, group: groups, peer: peers }[change.kind].get(change.id);
    return subject !== undefined && this.tasks.owns(subject);
  }
}
