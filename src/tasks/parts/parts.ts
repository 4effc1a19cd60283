import { join, relative } from 'node:path';
import type PQueue from 'p-queue';
import { AgentCatalog } from '../../agents/catalog';
import { messageOf } from '../../contract/errors';
import { Emitter } from '../../contract/events';
import type { Settings } from '../../contract/settings';
import type { Repository } from '../../git/core/repository';
import { Snapshots } from '../../git/snapshots/snapshot';
import type { Models } from '../../models/model';
import type { Traffic } from '../../models/traffic';
import { Company } from '../../shell/company';
import { Shell } from '../../shell/shell';
import { RememberedApprovals } from '../../store/remembered-approvals';
import { Transcripts } from '../../store/transcripts';
import { Bulletins } from '../../store/windows/bulletins';
import { Postbox } from '../../store/windows/postbox';
import { Presence, liveFolder } from '../../store/windows/presence';
import { Runners } from '../../workers/acp/runners';
import type { Worker } from '../../workers/worker';
import { Provisioner } from '../../workspace/provision/provisioner';
import type { TaskEvent } from '../state/events';
import type { Ledger } from '../state/ledger';
import type { Place } from '../state/record';
import { Approvals } from './approvals';
import { Audit } from './audit';
import { Chores } from './chores';
import { Conversations } from './conversations';
import { Questions } from './questions';
import type { Services } from './services';
import { OtherWindows } from './windows/other-windows';
import { Worktrees } from './worktrees';

export interface Notice {
  level: 'info' | 'warning';
  text: string;
  task?: string;
}

/** What every folder of a process shares. */
export interface Shared {
  services: Services;
  traffic: Traffic;
  slots: PQueue;
  worker: Worker;
  /** The id under which this process publishes its unsaved files. */
  editorId: string;
}

/** The parts that work on one workspace folder. Only the engine holds them all. */
export interface Parts extends Omit<Shared, 'services' | 'editorId'> {
  place: Place;
  repository: Repository;
  ledger: Ledger;
  editor: Pick<Services, 'editorTools' | 'openPaths'> & {
    /** In this editor and in every other. */
    unsavedFiles(): Promise<string[]>;
  };
  models: Models;
  runners: Runners;
  notices: Emitter<Notice>;
  questions: Questions;
  presence: Presence;
  bulletins: Bulletins;
  postbox: Postbox;
  otherWindows: OtherWindows;
  snapshots: Snapshots;
  catalog: AgentCatalog;
  shell: Shell;
  company: Company;
  provisioner: Provisioner;
  audit: Audit;
  approvals: Approvals;
  conversations: Conversations;
  worktrees: Worktrees;
  chores: Chores;
  settings(): Settings;
  warn(text: string, task?: string): void;
  /** Journals a detail whose loss, as on a full disk, is no reason to stop the work. */
  appendIfPossible(event: TaskEvent): void;
}

/** The parts that one function or class needs, by name. */
export type Uses<Name extends keyof Parts> = Pick<Parts, Name>;

export function createParts(
  { services, editorId, ...shared }: Shared,
  folder: string,
  repository: Repository,
  ledger: Ledger,
): Parts {
  const { stateDir, commonDir, gitDir, prefix, root } = repository;
  const settings = (): Settings => services.settings(folder);
  const editorTools = (): string[] => services.editorTools().map((tool) => tool.name);
  const log = (error: unknown): void => services.log(messageOf(error));
  const notices = new Emitter<Notice>();
  const warn = (text: string, task?: string): void => {
    services.log(text);
    notices.fire({ level: 'warning', text, task });
  };
  const runners = new Runners(settings, root);
  const questions = new Questions();
  const catalog = new AgentCatalog({ repository, settings, editorTools });
  const shell = new Shell({ settings, checkout: root, gitDir: commonDir, assets: services.assets });
  const audit = new Audit(stateDir, catalog, warn);
  const place = { checkout: relative(commonDir, gitDir).replaceAll('\\', '/'), prefix };
  const presence = new Presence(stateDir, ledger.window);
  const bulletins = new Bulletins(stateDir, presence);
  const postbox = new Postbox(liveFolder(stateDir), ledger.window);
  const otherWindows = new OtherWindows(bulletins, postbox, { stateDir, place, editor: editorId });
  const worktrees = new Worktrees(repository, ledger, settings);
  return {
    ...shared,
    place,
    repository,
    ledger,
    editor: {
      editorTools: () => services.editorTools(),
      openPaths: () => services.openPaths(),
      unsavedFiles: async () => [...(await otherWindows.unsavedFiles()), ...services.unsavedFiles()],
    },
    models: runners.beside(services.models),
    runners,
    notices,
    questions,
    presence,
    bulletins,
    postbox,
    otherWindows,
    snapshots: new Snapshots(repository),
    catalog,
    shell,
    company: new Company(join(stateDir, 'company'), presence),
    provisioner: new Provisioner({
      repository,
      shell,
      stock: () => worktrees.stock(),
      checksPool: () => worktrees.pool('verify'),
      newOwner: () => presence.announce().then(() => presence.newLease('verify')),
    }),
    audit,
    approvals: new Approvals(questions, new RememberedApprovals(services.userDir, commonDir), audit),
    conversations: new Conversations(new Transcripts(join(stateDir, 'transcripts')), warn),
    worktrees,
    chores: new Chores(log),
    settings,
    warn,
    appendIfPossible(event) {
      try {
        ledger.append([event]);
      } catch (error) {
        log(error);
      }
    },
  };
}
