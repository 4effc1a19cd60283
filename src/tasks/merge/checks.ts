import PQueue from 'p-queue';
import { DeputyError } from '../../contract/errors';
import { Emitter } from '../../contract/events';
import { LIMITS } from '../../contract/limits';
import type { Verification } from '../../verify/verdict';
import { Verifier } from '../../verify/verifier';
import type { CheckProgress } from '../../verify/verifier';
import type { Uses } from '../parts/parts';
import { heldDeletionNote } from '../parts/worktrees';
import type { StoredVerification } from '../state/events';
import { ORIGINS } from '../state/origins';
import { holdsScope } from '../state/record';
import type { TaskRecord } from '../state/record';
import { setKey } from '../state/state';
import { requireConsent } from './check-consent';
import { FurtherEvidence } from './further-evidence';
import { proveFixes } from './prove-fixes';
import { chooseTasks, select } from './selection';
import { SpareRuns, verifierParts } from './spare-runs';
import { standingOf } from './standing';

/** A project's checks already use several cores. */
const RUNS_AT_ONCE = 2;

export interface VerifyOptions {
  /** A person is there to answer a card. Otherwise what needs a click is refused. */
  interactive?: boolean;
  /** Runs the checks even though the verdict is current. */
  again?: boolean;
  /** The user chose one run outside the sandbox. */
  unsandboxed?: boolean;
  /** Leaves out the runs that follow a verdict and only inform. */
  bare?: boolean;
}

/** A verification under way. */
export interface CheckRun {
  tasks: string[];
  phase: string;
  /** Of the first run. A failure stays here while its cause is looked for. */
  checks: { command: string; output: string; exitCode?: number | null }[];
}

function advance(run: CheckRun, progress: CheckProgress): CheckRun {
  if (progress.kind === 'phase') return { ...run, phase: progress.phase };
  const others = run.checks.filter((check) => check.command !== progress.command);
  if (progress.kind === 'started')
    return { ...run, checks: [...others, { command: progress.command, output: '' }] };
  const checks = run.checks.map((check) => {
    if (check.command !== progress.command) return check;
    if (progress.kind === 'ended') return { ...check, exitCode: progress.exitCode };
    return { ...check, output: (check.output + progress.text).slice(-LIMITS.commandOutputCharacters) };
  });
  return { ...run, checks };
}

function ignoreRefusal(error: unknown): void {
  if (!(error instanceof DeputyError)) throw error;
}

interface Flight {
  run: CheckRun;
  stop: AbortController;
  done: Promise<unknown>;
}

/** Runs the user's checks on chosen results, and records the verdicts. */
export class Checks {
  private readonly changed = new Emitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly flights = new Map<string, Flight>();
  private readonly queue = new PQueue({ concurrency: RUNS_AT_ONCE });
  readonly spare: SpareRuns;
  readonly further: FurtherEvidence;

  constructor(
    private readonly parts: Uses<
      | 'approvals'
      | 'chores'
      | 'company'
      | 'ledger'
      | 'place'
      | 'presence'
      | 'provisioner'
      | 'repository'
      | 'settings'
      | 'shell'
      | 'snapshots'
      | 'worktrees'
    >,
    private readonly closed: AbortSignal,
  ) {
    this.spare = new SpareRuns(parts);
    this.further = new FurtherEvidence(parts, this.spare, closed);
    this.further.onDidChange(() => this.changed.fire());
  }

  runs(): CheckRun[] {
    return [...this.flights.values()].map((flight) => flight.run);
  }

  /** Stops every verification that one of these tasks is part of. */
  async stop(ids?: string[]): Promise<void> {
    const flights = [...this.flights.values()].filter(
      ({ run }) => !ids || run.tasks.some((id) => ids.includes(id)),
    );
    for (const flight of flights) flight.stop.abort();
    this.further.stop(ids);
    await Promise.all(flights.map((flight) => flight.done));
  }

  async verify(ids: unknown, options: VerifyOptions = {}): Promise<StoredVerification> {
    const tasks = (await chooseTasks(this.parts, ids)).map((task) => task.id);
    const key = setKey(tasks);
    // The run that is under way usually gives the verdict that this call would.
    while (this.flights.has(key)) await this.flights.get(key)?.done;

    const stop = new AbortController();
    const flight: Flight = {
      run: { tasks, phase: 'Reading your files', checks: [] },
      stop,
      done: Promise.resolve(),
    };
    const signal = AbortSignal.any([stop.signal, this.closed]);
    const report = (progress: CheckProgress): void => {
      flight.run = advance(flight.run, progress);
      this.changed.fire();
    };
    const verdict = this.reach(tasks, options, signal, report)
      .catch((error: unknown) => {
        throw signal.aborted ? new DeputyError('not-verified', 'The checks were stopped.') : error;
      })
      .finally(() => {
        this.flights.delete(key);
        this.changed.fire();
      });
    flight.done = verdict.catch(() => undefined);
    this.flights.set(key, flight);
    this.changed.fire();
    return verdict;
  }

  /** Checks execute what a child wrote, so they start by themselves only in a sandbox. */
  async mayRunUnasked({ origin }: TaskRecord): Promise<boolean> {
    const { verify } = this.parts.settings();
    if (!ORIGINS[origin].checksUnasked || !verify.automatic || verify.commands.length === 0) return false;
    return (await this.parts.shell.sandbox()).active;
  }

  async verifyUnasked(task: TaskRecord): Promise<void> {
    const due = task.progress.status === 'completed' && holdsScope(task);
    if (due && (await this.mayRunUnasked(task))) await this.verify([task.id]);
  }

  private async reach(
    ids: string[],
    options: VerifyOptions,
    signal: AbortSignal,
    onProgress: (progress: CheckProgress) => void,
  ): Promise<StoredVerification> {
    const { presence, ledger } = this.parts;
    const settings = this.parts.settings();
    const selection = await select(this.parts, ids);
    const { standing, verification: known } = await standingOf(this.parts, selection);
    const reusable = !options.again && !options.unsandboxed && known?.result !== 'setup-failed';
    const held = selection.tasks.flatMap((task) => heldDeletionNote(task) ?? []);
    const noted = (verdict: StoredVerification): StoredVerification => ({
      ...verdict,
      notes: [...verdict.notes, ...held],
    });
    if (standing === 'current' && reusable) {
      if (!options.bare && this.further.isDue(selection, known)) {
        // The verdict may be another process's, so the user has yet to agree here.
        const agreed = requireConsent(this.parts, selection, settings, options, signal);
        await agreed.then(() => this.further.gather(selection, known), ignoreRefusal);
      }
      return noted(known);
    }

    await requireConsent(this.parts, selection, settings, options, signal);
    await presence.announce();
    const verifier = new Verifier(verifierParts(this.parts));
    onProgress({ kind: 'phase', phase: 'Waiting for other checks to finish' });
    const run = async (): Promise<Verification> => {
      signal.throwIfAborted();
      onProgress({ kind: 'phase', phase: 'Preparing a worktree' });
      const { snapshot, results, candidate } = selection;
      const commands = { checks: settings.verify.commands, setup: settings.worktree.setup };
      const owner = presence.newLease('verify');
      const { unsandboxed } = options;
      const checked = await verifier.run({
        owner,
        snapshot,
        results,
        candidate,
        ...commands,
        unsandboxed,
        signal,
        onProgress,
      });
      return { ...checked, ...(await proveFixes(this.parts, selection, checked, { signal, onProgress })) };
    };
    const verdict = await this.spare.giveWayTo(() => this.queue.add(run));
    const verification = { ...verdict, at: Date.now() };
    await ledger.appendDurably([{ type: 'verified', verification }]);
    if (!options.bare && !signal.aborted && this.further.isDue(selection, verification))
      this.further.gather(selection, verification);
    return noted(verification);
  }
}
