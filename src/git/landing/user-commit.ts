import { DeputyError, messageOf } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { mapInBatches } from '../core/batches';
import { entriesBetween } from '../core/changes';
import { userEnvironment } from '../core/command';
import { runDetached, type DetachedOutcome } from '../core/detached';
import { readHead } from '../core/head';
import type { CommitId, RepoPath, TreeId } from '../core/ids';
import type { Repository } from '../core/repository';
import { committedTree, replay, type CommitPlan, type CommitStep } from './commit-plan';
import { sameState, stateAt, type FileState } from './disk';
import { nameFiles } from './landing-record';
import { restage, stagedTree, withIndexOf } from './user-index';

export { planCommits, type CommitPlan, type CommitStep } from './commit-plan';

export interface CommitOutcome {
  commits: CommitId[];
  /** Why it stopped early. The landed files stay in the working tree. */
  problem?: string;
  /** Files that a hook changed, in a commit or on disk. No check has seen those changes. */
  changedByHooks: RepoPath[];
}

/** Commits a landing as the user would: with their identity, hooks and signing. It reports, and never throws. */
export async function makeCommits(
  repository: Repository,
  plan: CommitPlan,
  { timeoutSeconds = LIMITS.commitSeconds }: { timeoutSeconds?: number } = {},
): Promise<CommitOutcome> {
  const committer = new Committer(repository, plan, timeoutSeconds);
  let problem: string | undefined;
  try {
    for (const step of plan.steps) await committer.commit(step);
  } catch (error) {
    const files = error instanceof DeputyError ? error.details.files : undefined;
    const why = files
      ? `The change to ${nameFiles(files)} no longer applies cleanly to the last commit and the index.`
      : messageOf(error);
    const made = committer.commits.length;
    problem =
      made === 0
        ? `The changes were merged but not committed. ${why}`
        : `The changes were merged, and ${made} of ${plan.steps.length} commits made. ${why}`;
  }
  return {
    commits: committer.commits,
    changedByHooks: [...committer.changedByHooks],
    ...(problem && { problem }),
  };
}

class Committer {
  readonly commits: CommitId[] = [];
  readonly changedByHooks = new Set<RepoPath>();

  constructor(
    private readonly repository: Repository,
    private readonly plan: CommitPlan,
    private readonly timeoutSeconds: number,
  ) {}

  async commit(step: CommitStep): Promise<void> {
    const { repository } = this;
    const { head, branch } = await readHead(repository);
    if (head !== (this.commits.at(-1) ?? this.plan.head) || branch !== this.plan.branch) {
      throw new Error('HEAD moved in the meantime.');
    }
    const parent = await committedTree(repository, head);
    const planned = await replay(repository, parent, step);
    if (planned === parent) return;

    // The index goes first. Were it left behind by a crash, the user's next commit would revert this one.
    const staging = await this.stage(step);
    const outcome = await this.runWatched(step, planned);
    const now = (await readHead(repository)).head;
    // A post-commit hook can run out of time after the commit is made.
    if (now && now !== head && (outcome.exitCode === 0 || outcome.timedOut)) return this.accept(now, planned);
    if (now === head) await this.stage({ from: staging.to, to: staging.from });
    throw new Error(this.whyNot(outcome));
  }

  private async accept(commit: CommitId, planned: TreeId): Promise<void> {
    this.commits.push(commit);
    const made = await committedTree(this.repository, commit);
    if (made === planned) return;
    for (const { path } of await entriesBetween(this.repository, planned, made))
      this.changedByHooks.add(path);
    await this.stage({ from: planned, to: made });
  }

  private async stage(change: { from: TreeId; to: TreeId }): Promise<{ from: TreeId; to: TreeId }> {
    const from = await stagedTree(this.repository);
    const to = await replay(this.repository, from, change);
    await restage(this.repository, from, to);
    return { from, to };
  }

  /** Also notes the step's files that a hook rewrote on disk without staging them. */
  private async runWatched({ message, from, to }: CommitStep, tree: TreeId): Promise<DetachedOutcome> {
    const { root, objectFormat } = this.repository;
    const paths = (await entriesBetween(this.repository, from, to)).map(({ path }) => path);
    const states = (): Promise<(FileState | undefined)[]> =>
      mapInBatches(paths, (path) => stateAt(root, path, objectFormat));
    const before = await states();
    const outcome = await withIndexOf(this.repository, tree, (indexFile) =>
      // By default a message read from a file keeps lines that start with #, but the user's config may say otherwise.
      runDetached({
        args: ['commit', '--quiet', '--cleanup=whitespace', '--file=-'],
        cwd: root,
        env: userEnvironment({ indexFile }),
        input: message.replaceAll('\0', ''),
        timeoutSeconds: this.timeoutSeconds,
      }),
    );
    const after = await states();
    for (const [at, path] of paths.entries())
      if (!sameState(before[at], after[at])) this.changedByHooks.add(path);
    return outcome;
  }

  private whyNot({ timedOut, exitCode, output }: DetachedOutcome): string {
    if (timedOut) {
      const cause = 'A hook or the signing program may be waiting for input.';
      return `git commit was stopped after ${this.timeoutSeconds} s. ${cause} ${output}`.trim();
    }
    return `git commit exited with code ${exitCode}. ${output.trim() || 'It printed nothing; a hook probably refused.'}`;
  }
}
