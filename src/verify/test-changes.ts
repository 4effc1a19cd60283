import type { CommandStep } from '../contract/settings';
import type { TestEvidence } from '../contract/task';
import { entriesBetween, type EntryChange } from '../git/core/changes';
import type { TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import type { StepResult } from '../shell/step';
import { isTest } from './sensitive';
import type { Verification } from './verdict';
import { withEntries } from './with-entries';

/** Runs commands on a tree, in a clean worktree. Undefined if they cannot run there, as when set-up fails. */
export type Attempt = (tree: TreeId, steps: CommandStep[]) => Promise<StepResult[] | undefined>;

export interface SplitChanges {
  tests: EntryChange[];
  code: EntryChange[];
}

export const NO_TEST_CHANGED: TestEvidence = { proof: 'none', original: 'unchanged' };

export const hasFailed = ({ exitCode }: { exitCode: number | null }): boolean => exitCode !== 0;

export async function splitChanges(repository: Repository, from: TreeId, to: TreeId): Promise<SplitChanges> {
  const changes = await entriesBetween(repository, from, to);
  const tests = new Set(changes.filter(({ path }) => isTest(repository.prefix, path)));
  return { tests: [...tests], code: changes.filter((change) => !tests.has(change)) };
}

export function withChanges(repository: Repository, tree: TreeId, changes: EntryChange[]): Promise<TreeId> {
  return withEntries(
    repository,
    tree,
    changes.map(({ path, to }) => [path, to]),
  );
}

/** Tries each half of a result that passed without the other half. */
export async function examineTests(
  repository: Repository,
  { userTree, tree, checks }: { userTree: TreeId; tree: TreeId; checks: CommandStep[] },
  attempt: Attempt,
): Promise<Pick<Verification, 'tests' | 'onlyTests' | 'originalFailures' | 'testsUntried'>> {
  const { tests, code } = await splitChanges(repository, userTree, tree);
  if (tests.length === 0) return { tests: NO_TEST_CHANGED };
  const failuresWith = async (half: EntryChange[]): Promise<StepResult[] | undefined> =>
    (await attempt(await withChanges(repository, userTree, half), checks))?.filter(hasFailed);

  const replacesTests = tests.some(({ from }) => from);
  const original = replacesTests ? await failuresWith(code) : [];
  // With no code change, the tests alone are the very files that passed.
  const withoutCode = original && code.length > 0 ? await failuresWith(tests) : [];
  if (!original || !withoutCode) return { testsUntried: true };
  return {
    tests: {
      proof: withoutCode.length > 0 ? 'shown' : 'not-shown',
      original: !replacesTests ? 'unchanged' : original.length > 0 ? 'failed' : 'passed',
    },
    onlyTests: code.length === 0,
    originalFailures: original.map(({ command, exitCode, output }) => ({ command, exitCode, output })),
  };
}
