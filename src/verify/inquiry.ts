import { posix } from 'node:path';
import type { CommandStep } from '../contract/settings';
import type { TreeId } from '../git/core/ids';
import { toFolderPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import { fold } from '../git/snapshots/fold';
import type { Snapshot } from '../git/snapshots/snapshot';
import type { StepResult } from '../shell/step';
import type { Candidate, ScopedResult } from './candidate';
import { findCulprits } from './culprits';
import type { Rewrite } from './rewrites';
import type { Trial, Trials } from './trials';
import type { Verification } from './verdict';

export interface Case {
  snapshot: Snapshot;
  results: ScopedResult[];
  candidate: Extract<Candidate, { kind: 'ready' }>;
  checks: CommandStep[];
  announce: (phase: string) => void;
}

export type Outcome = Pick<Verification, 'result' | 'notes'> &
  Partial<Pick<Verification, 'culprits' | 'alreadyFailing'>> & { checks: StepResult[]; rewrite?: Rewrite };

/** Checks are known by their positions, since two may share a command. */
type Positions = number[];

interface Comparison {
  /** Those that failed again. */
  steady: Positions;
  /** Those of them that also fail without the tasks; absent if that is not known. */
  old?: Positions;
  /** The second run on the tasks' files, by position. */
  rerun: Map<number, StepResult>;
  rewrite?: Rewrite;
}

/** Finds out why checks failed: by chance, before the tasks, or because of which of them. */
export class Inquiry {
  /** Whether the checks before a failing one run too. They are slow, but one of them may build what it needs. */
  private withEarlier = false;

  constructor(
    private readonly repository: Repository,
    private readonly trials: Trials,
    private readonly subject: Case,
  ) {}

  async explain(first: Trial): Promise<Outcome> {
    const failed = first.checks.flatMap(({ exitCode }, position) => (exitCode === 0 ? [] : [position]));
    let comparison = await this.compare(failed);
    // Running alone is a fair test only of checks that then fail with the tasks and pass without them.
    const isFair = comparison.steady.length === failed.length && !comparison.old?.length;
    if (!isFair && failed.length <= Math.max(...failed)) {
      this.withEarlier = true;
      comparison = await this.compare(failed);
    }

    const { steady, old, rerun, rewrite } = comparison;
    const recovered = failed.filter((position) => !steady.includes(position));
    const checks = first.checks.map((check, position) => (first.hadCompany && rerun.get(position)) || check);
    const notes: string[] = [];
    if (recovered.length > 0) {
      const how = first.hadCompany
        ? 'failed beside another command, which may have held its port, and passed when run alone'
        : 'failed, then passed on the same files';
      notes.push(`${this.name(recovered)} ${how}.`);
    }
    if (steady.length === 0) return { result: first.hadCompany ? 'passed' : 'flaky', checks, notes, rewrite };

    if (!old)
      notes.push('Set-up fails without these tasks, so it is not known whether the checks passed before.');
    if (old?.length) notes.push(`${this.name(old)} also failed without these tasks.`);
    const broken = steady.filter((position) => !old?.includes(position));
    if (broken.length === 0) return { result: 'failed', checks, notes, alreadyFailing: true };
    const output = broken.map((position) => checks[position]?.output).join('\n');
    return { result: 'failed', checks, notes, culprits: await this.culprits(broken, output) };
  }

  private async compare(failed: Positions): Promise<Comparison> {
    const { candidate, snapshot, announce } = this.subject;
    announce(`${this.name(failed)} failed. Running that again, in case it is flaky`);
    const again = await this.runOn(candidate.tree, failed);
    // If they cannot be run again, the first failure stands.
    const steady = again?.failing ?? failed;
    const seen = { steady, rerun: again?.results ?? new Map<number, StepResult>(), rewrite: again?.rewrite };
    if (steady.length === 0 || candidate.tree === snapshot.tree) return { ...seen, old: steady };
    announce(`${this.name(steady)} failed. Running that without these tasks`);
    return { ...seen, old: (await this.runOn(snapshot.tree, steady))?.failing };
  }

  private async culprits(broken: Positions, output: string): Promise<string[]> {
    const { candidate, snapshot, results, announce } = this.subject;
    const known = new Map([
      [snapshot.tree, false],
      [candidate.tree, true],
    ]);
    const failsWith = async (subset: ScopedResult[]): Promise<boolean> => {
      const folded = await fold(this.repository, snapshot.tree, subset);
      if (folded.kind === 'conflict') return false;
      if (!known.has(folded.tree)) {
        announce(
          `${this.name(broken)} failed. Looking for the cause, with ${subset.length} of ${results.length} tasks`,
        );
        known.set(folded.tree, Boolean((await this.runOn(folded.tree, broken))?.failing.length));
      }
      return known.get(folded.tree) === true;
    };
    const found = await findCulprits(results, failsWith, this.namedIn(output));
    return found.map(({ id }) => id);
  }

  /** The results whose files a check's output mentions. A check may run in a subfolder, so a bare name counts too. */
  private namedIn(output: string): ScopedResult[] {
    const { candidate, results } = this.subject;
    const words = new Set(output.replaceAll('\\', '/').split(/[\s:,;'"`()]+/));
    const named = (spell: (path: string) => string): ScopedResult[] => {
      const mentioned = new Set([...words].map(spell));
      return results.filter((_, index) =>
        candidate.steps[index]?.paths.some((path) =>
          mentioned.has(spell(toFolderPath(this.repository.prefix, path))),
        ),
      );
    };
    const byPath = named(posix.normalize);
    return byPath.length > 0 ? byPath : named((path) => posix.basename(path));
  }

  /** Undefined if set-up fails. */
  private async runOn(
    tree: TreeId,
    positions: Positions,
  ): Promise<{ failing: Positions; results: Map<number, StepResult>; rewrite?: Rewrite } | undefined> {
    const last = Math.max(...positions);
    const chosen = [...this.subject.checks.entries()].filter(([position]) =>
      this.withEarlier ? position <= last : positions.includes(position),
    );
    const trial = await this.trials.again(
      tree,
      chosen.map(([, check]) => check),
    );
    if (trial.setupFailure) return undefined;
    const results = new Map(chosen.map(([position], index) => [position, trial.checks[index] as StepResult]));
    for (const position of results.keys()) if (!positions.includes(position)) results.delete(position);
    const failing = positions.filter((position) => results.get(position)?.exitCode !== 0);
    return { failing, results, rewrite: trial.rewrite };
  }

  private name(positions: Positions): string {
    return positions.map((position) => `"${this.subject.checks[position]?.command}"`).join(', ');
  }
}
