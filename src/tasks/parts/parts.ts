import { join, relative } from 'node:path';
import type PQueue from 'p-queue';
import { AgentCatalog } from '../../agents/catalog';
import type { Traffic } from '../../models/traffic';
import { messageOf } from '../../contract/errors';
import { Emitter } from '../../contract/events';
import type { Settings } from '../../contract/settings';
import type { Repository } from '../../git/core/repository';
import { Snapshots } from '../../git/snapshots/snapshot';
import { Shell } from '../../shell/shell';
import { Presence } from '../../store/presence';
import { RememberedApprovals } from '../../store/remembered-approvals';
import { Transcripts } from '../../store/transcripts';
import { Provisioner } from '../../workspace/provision';
import { Approvals } from './approvals';
import { Audit } from './audit';
import { Conversations } from './conversations';
import type { TaskEvent } from '../state/events';
import type { Ledger } from '../state/ledger';
import { Questions } from './questions';
import type { Place } from '../state/record';
import type { Services } from './services';
import { Worktrees } from './worktrees';

export interface Notice {
  level: 'info' | 'warning';
  text: string;
  task?: string;
}

/** What every folder of a window shares. */
export interface Shared {
  services: Services;
  traffic: Traffic;
  slots: PQueue;
}

/** The parts that work on one workspace folder. */
export class Context {
  readonly place: Place;
  readonly notices = new Emitter<Notice>();
  readonly questions = new Questions();
  readonly presence: Presence;
  readonly snapshots: Snapshots;
  readonly catalog: AgentCatalog;
  readonly shell: Shell;
  readonly provisioner: Provisioner;
  readonly audit: Audit;
  readonly approvals: Approvals;
  readonly conversations: Conversations;
  readonly worktrees: Worktrees;
  private readonly chores = new Set<Promise<unknown>>();

  constructor(
    readonly shared: Shared,
    readonly folder: string,
    readonly repository: Repository,
    readonly ledger: Ledger,
  ) {
    const { services } = shared;
    const { stateDir, commonDir, gitDir, prefix, root } = repository;
    const settings = (): Settings => this.settings();
    const editorTools = (): string[] => services.editorTools().map((tool) => tool.name);
    const warn = (text: string): void => this.warn(text);
    this.place = { checkout: relative(commonDir, gitDir).replaceAll('\\', '/'), prefix };
    this.presence = new Presence(join(stateDir, 'windows'));
    this.snapshots = new Snapshots(repository);
    this.catalog = new AgentCatalog({ repository, settings, editorTools });
    this.shell = new Shell({ settings, checkout: root, gitDir: commonDir, assets: services.assets });
    this.provisioner = new Provisioner(repository, this.shell);
    this.audit = new Audit(stateDir, this.catalog, warn);
    this.approvals = new Approvals(
      this.questions,
      new RememberedApprovals(services.userDir, commonDir),
      this.audit,
    );
    this.conversations = new Conversations(new Transcripts(join(stateDir, 'transcripts')), warn);
    this.worktrees = new Worktrees(repository, ledger, settings);
  }

  settings(): Settings {
    return this.shared.services.settings(this.folder);
  }

  warn(text: string, task?: string): void {
    this.shared.services.log(text);
    this.notices.fire({ level: 'warning', text, task });
  }

  /** Journals a detail whose loss, as on a full disk, is no reason to stop the work. */
  mention(event: TaskEvent): void {
    try {
      this.ledger.note([event]);
    } catch (error) {
      this.shared.services.log(messageOf(error));
    }
  }

  /** Work that nobody waits for. A failure is logged, and recovery or Clean Up takes it up later. */
  inBackground(work: Promise<unknown>): void {
    const chore = work
      .catch((error: unknown) => this.shared.services.log(messageOf(error)))
      .finally(() => this.chores.delete(chore));
    this.chores.add(chore);
  }

  async idle(): Promise<void> {
    while (this.chores.size > 0) await Promise.all(this.chores);
    await Promise.all([this.audit.idle(), this.worktrees.idle()]);
  }

  async dispose(): Promise<void> {
    await this.idle();
    await Promise.all([this.shell.dispose(), this.ledger.close(), this.presence.dispose()]);
    this.repository.dispose();
  }
}
