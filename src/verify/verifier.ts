import type { CommandStep } from '../contract/settings';
import type { TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import { fold } from '../git/snapshots/fold';
import type { Snapshot } from '../git/snapshots/snapshot';
import type { StepProgress, StepResult } from '../shell/step';
import { setupInputsAmong, whenOf } from '../workspace/provision-inputs';
import { watchSharedGit } from '../workspace/task-commands-git';
import type { Candidate, ScopedResult } from './candidate';
import { findCulprits } from './culprits';
import { describeGaps, listPaths } from './gaps';
import { flagSensitive } from './sensitive';
import { Trials, type VerifierParts } from './trials';
import { commandsKey, type Verification } from './verdict';

export type CheckProgress = { kind: 'phase'; phase: string } | StepProgress;

export interface VerifyRequest {
  /** Holds the worktree, so no two runs at once may share it. */
  owner: string;
  snapshot: Snapshot;
  /** In dependency order. */
  results: ScopedResult[];
  candidate: Candidate;
  checks: CommandStep[];
  setup: CommandStep[];
  unsandboxed?: boolean;
  signal: AbortSignal;
  onProgress?: (progress: CheckProgress) => void;
}

type ReadyRequest = VerifyRequest & { candidate: Extract<Candidate, { kind: 'ready' }> };
type Judgement = Pick<Verification, 'result' | 'checks' | 'notes'> & Partial<Verification>;

/** Checks a set of results together and, if that fails, finds out whose fault it is. */
export class Verifier {
  constructor(private readonly parts: VerifierParts) {}

  async run(request: VerifyRequest): Promise<Verification> {
    const { repository, shell } = this.parts;
    const { candidate, snapshot, signal } = request;
    signal.throwIfAborted();
    const unchecked = withoutChecks(request);
    if (candidate.kind !== 'ready') return { ...unchecked, result: candidate.kind, culprits: [candidate.id] };

    const checks = request.checks.filter((check) => {
      const when = whenOf(check, repository.prefix);
      return !when || candidate.files.some((path) => when.matches(path));
    });
    const skipped = request.checks.filter((check) => !checks.includes(check)).map(({ command }) => command);
    const verification = {
      ...unchecked,
      tree: candidate.tree,
      flagged: flagSensitive(candidate.files),
      skipped,
    };
    if (checks.length === 0) return verification;

    const sandboxed = await shell.confines(request.unsandboxed);
    const sharedGitChanges = sandboxed ? undefined : await watchSharedGit(repository);
    const trials = new Trials(this.parts, { ...request, head: snapshot.head });
    try {
      const judgement = await new Inquiry(repository, trials, { ...request, candidate, checks }).judge();
      const changes = (await sharedGitChanges?.()) ?? [];
      if (changes.length > 0)
        judgement.notes.push(`While the checks ran with no sandbox, ${changes.join('; ')}.`);
      return { ...verification, ...judgement, sandboxed, runs: trials.runs };
    } finally {
      await trials.release();
    }
  }
}

/** One verification's runs. A check is known by its position, since two may share a command. */
class Inquiry {
  constructor(
    private readonly repository: Repository,
    private readonly trials: Trials,
    private readonly request: ReadyRequest,
  ) {}

  async judge(): Promise<Judgement> {
    const { candidate, snapshot, checks } = this.request;
    this.announce('Running the checks');
    const first = await this.trials.run(candidate.tree, checks);
    const gaps = await describeGaps(this.repository, first.worktree, { ...candidate, snapshot });
    const notes = [...first.notes, ...gaps];
    if (first.setupFailure) {
      return {
        result: 'setup-failed',
        ...shown([first.setupFailure]),
        notes: [...notes, ...this.setupNotes()],
      };
    }
    const seen = { ...shown(first.checks), notes };
    const failed = first.checks.flatMap(({ exitCode }, position) => (exitCode === 0 ? [] : [position]));
    if (failed.length === 0) return { result: 'passed', ...seen };

    this.announce('Running them again, in case one is flaky');
    // If they cannot be run again, the first failure stands.
    const steady = (await this.failingOn(candidate.tree, failed)) ?? failed;
    const flaky = failed.filter((position) => !steady.includes(position));
    if (flaky.length > 0) notes.push(`${this.name(flaky)} failed, then passed on the same files.`);
    if (steady.length === 0) return { result: 'flaky', ...seen };

    this.announce('Running them without these tasks');
    const old = candidate.tree === snapshot.tree ? steady : await this.failingOn(snapshot.tree, steady);
    if (!old)
      notes.push('Set-up fails without these tasks, so it is not known whether the checks passed before.');
    if (old?.length) notes.push(`${this.name(old)} also failed without these tasks.`);
    const broken = steady.filter((position) => !old?.includes(position));
    if (broken.length === 0) return { result: 'failed', ...seen, alreadyFailing: true };
    return { result: 'failed', ...seen, culprits: await this.culprits(broken) };
  }

  private async culprits(broken: number[]): Promise<string[]> {
    const { candidate, snapshot, results } = this.request;
    const known = new Map([
      [snapshot.tree, false],
      [candidate.tree, true],
    ]);
    const found = await findCulprits(results, async (subset) => {
      const folded = await fold(this.repository, snapshot.tree, subset);
      if (folded.kind === 'conflict') return false;
      if (!known.has(folded.tree)) {
        this.announce(`Looking for the cause, with ${subset.length} of ${results.length} tasks`);
        known.set(folded.tree, Boolean((await this.failingOn(folded.tree, broken))?.length));
      }
      return known.get(folded.tree) === true;
    });
    return found.map(({ id }) => id);
  }

  /** Which of these checks fail on the tree; undefined if set-up does. Earlier checks run too, as one may build. */
  private async failingOn(tree: TreeId, positions: number[]): Promise<number[] | undefined> {
    const trial = await this.trials.run(tree, this.request.checks.slice(0, Math.max(...positions) + 1));
    return trial.setupFailure
      ? undefined
      : positions.filter((position) => trial.checks[position]?.exitCode !== 0);
  }

  private setupNotes(): string[] {
    const inputs = setupInputsAmong(this.request.candidate.files, this.request.setup, this.repository.prefix);
    const changed =
      inputs.length > 0 ? ` These tasks changed what it reads: ${listPaths(this.repository, inputs)}.` : '';
    return [`Set-up failed, so no check ran.${changed}`];
  }

  private name(positions: number[]): string {
    return positions.map((position) => `"${this.request.checks[position]?.command}"`).join(', ');
  }

  private announce(phase: string): void {
    this.request.onProgress?.({ kind: 'phase', phase });
  }
}

function withoutChecks({ results, snapshot, candidate, checks, setup }: VerifyRequest): Verification {
  return {
    result: 'no-checks',
    checks: [],
    culprits: [],
    tasks: results.map(({ id }) => id),
    userTree: snapshot.tree,
    commandsKey: commandsKey(checks, setup),
    files: candidate.files,
    skipped: [],
    alreadyFailing: false,
    flagged: [],
    notes: [],
    sandboxed: false,
    runs: 0,
  };
}

function shown(results: StepResult[]): Pick<Verification, 'checks' | 'denial'> {
  return {
    checks: results.map(({ command, exitCode, output }) => ({ command, exitCode, output })),
    denial: results.find(({ denial }) => denial)?.denial,
  };
}
