import type { CommandStep } from '../contract/settings';
import type { TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import { checksFor } from '../workspace/provision/inputs';
import { isTest } from './sensitive';
import { hasFailed, splitChanges, withChanges, type Attempt } from './test-changes';
import type { Faring, Verification } from './verdict';

/** Only tests that passed on their own author's code are known to be passable. */
export function offersTests(prefix: string, { result, files }: Verification): boolean {
  return result === 'passed' && files.some((path) => isTest(prefix, path));
}

/** The rivals whose tests have yet to be run on this one's code. */
export function untriedRivals<Each extends Verification>(prefix: string, own: Each, rivals: Each[]): Each[] {
  if (own.result !== 'passed') return [];
  return rivals.filter((rival) => rival !== own && offersTests(prefix, rival) && !faringOn(own, rival));
}

export function faringOn({ against = {}, tree }: Verification, rival: Verification): Faring | undefined {
  return rival.tree === tree ? 'passed' : against[rival.tree ?? ''];
}

/** Runs the checks on one result's code with each rival's tests in place of its own. */
export async function tryRivalTests(
  repository: Repository,
  { own, rivals, checks }: { own: Verification; rivals: Verification[]; checks: CommandStep[] },
  attempt: Attempt,
): Promise<Verification['against']> {
  const split = ({ userTree, tree = userTree }: Verification): ReturnType<typeof splitChanges> =>
    splitChanges(repository, userTree, tree);
  const { code } = await split(own);
  const known = new Map<TreeId | undefined, Faring>([own, ...rivals].map(({ tree }) => [tree, 'passed']));
  const against = { ...own.against };
  for (const rival of rivals) {
    const changes = [...code, ...(await split(rival)).tests];
    const tree = await withChanges(repository, own.userTree, changes);
    if (!known.has(tree)) {
      const paths = changes.map(({ path }) => path);
      const results = await attempt(tree, checksFor(checks, paths, repository.prefix));
      known.set(tree, !results?.length ? 'untried' : results.some(hasFailed) ? 'failed' : 'passed');
    }
    against[rival.tree ?? ''] = known.get(tree) ?? 'untried';
  }
  return against;
}
