import type { CommandStep } from '../contract/settings';
import type { Snapshot } from '../git/snapshots/snapshot';
import { canCover } from '../shell/checkout-view';
import type { StepProgress, StepResult } from '../shell/step';
import { checksFor, setupInputsAmong } from '../workspace/provision/inputs';
import { watchSharedGit } from '../workspace/task-commands-git';
import type { Candidate, ScopedResult } from './candidate';
import { describeGaps, listPaths } from './gaps';
import { Inquiry, type Outcome } from './inquiry';
import { waysIntoCheckout } from './reach';
import { flagSensitive, isTest } from './sensitive';
import { NO_TEST_CHANGED } from './test-changes';
import { Trials, type VerifierParts } from './trials';
import { commandsKey, type Verification } from './verdict';

const WAYS_NAMED = 5;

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
    if (candidate.kind !== 'ready') {
      const moved = `You moved files that these tasks change to ${listPaths(repository, candidate.files)}, outside their scope.`;
      const blame = candidate.renamed ? { notes: [moved] } : { culprits: [candidate.id] };
      return { ...unchecked, result: candidate.kind, ...blame };
    }

    const checks = checksFor(request.checks, candidate.files, repository.prefix);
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
    const onWait = (): void => announce(request, 'Waiting for other commands to finish');
    const trials = new Trials(this.parts, { ...request, head: snapshot.head, own: snapshot, onWait });
    try {
      const judgement = await this.judge(trials, { ...request, candidate, checks }, sandboxed);
      const changes = (await sharedGitChanges?.()) ?? [];
      if (changes.length > 0)
        judgement.notes.push(`While the checks ran with no sandbox, ${changes.join('; ')}.`);
      const changesTests = candidate.files.some((path) => isTest(repository.prefix, path));
      if (judgement.result === 'passed' && !changesTests) judgement.tests = NO_TEST_CHANGED;
      return { ...verification, ...judgement, sandboxed, runs: trials.runs };
    } finally {
      await trials.release();
    }
  }

  private async judge(trials: Trials, request: ReadyRequest, sandboxed: boolean): Promise<Judgement> {
    const { repository } = this.parts;
    const { candidate, snapshot, checks, setup } = request;
    announce(request, 'Running the checks');
    const first = await trials.first(candidate.tree, checks);
    const { worktree, setupFailure } = first;
    const notes = [...first.notes, ...(await describeGaps(repository, worktree, { ...candidate, snapshot }))];
    if (setupFailure) {
      const inputs = setupInputsAmong(candidate.files, setup, repository.prefix);
      const cause =
        inputs.length > 0 ? ` These tasks changed what it reads: ${listPaths(repository, inputs)}.` : '';
      return {
        result: 'setup-failed',
        ...shown([setupFailure]),
        notes: [...notes, `Set-up failed, so no check ran.${cause}`],
      };
    }
    const built = await this.parts.provisioner.builtOutputs(worktree);
    if (built.length > 0) {
      notes.push(
        `Set-up made ${listPaths(repository, built)}, and runs again only when its inputs change. If that is built from your code, build it in a check instead.`,
      );
    }
    const isCovered = sandboxed && canCover(repository.root, worktree.root);
    const ways = isCovered ? [] : await waysIntoCheckout(repository, worktree, candidate.tree, checks);
    if (ways.length > 0) {
      notes.push(
        `The checks may have read your own checkout instead of these changes, through ${ways.slice(0, WAYS_NAMED).join(', ')}.`,
      );
    }

    const inquiry = new Inquiry(repository, trials, {
      ...request,
      announce: (phase) => announce(request, phase),
    });
    const { rewrite: later, ...outcome }: Outcome = first.checks.every(({ exitCode }) => exitCode === 0)
      ? { result: 'passed', checks: first.checks, notes: [] }
      : await inquiry.explain(first);
    const judgement = { ...outcome, ...shown(outcome.checks), notes: [...notes, ...outcome.notes] };
    const rewrite = first.rewrite ?? later;
    if (!rewrite) return judgement;
    judgement.notes.push(
      `The checks changed ${listPaths(repository, rewrite.files)}, so they did not run on what would be merged.`,
    );
    return { ...judgement, result: 'failed', rewritten: rewrite.files, rewrittenTree: rewrite.tree };
  }
}

function announce({ onProgress }: VerifyRequest, phase: string): void {
  onProgress?.({ kind: 'phase', phase });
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
