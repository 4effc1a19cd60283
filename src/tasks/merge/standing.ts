import { entriesBetween } from '../../git/core/changes';
import type { RepoPath } from '../../git/core/ids';
import { commandsKey } from '../../verify/verdict';
import type { Uses } from '../parts/parts';
import type { StoredVerification } from '../state/events';
import { verdictFor } from '../state/state';
import type { Selection } from './selection';

/** How the newest verdict for some tasks relates to what merging them would give now. */
export type Standing =
  | { standing: 'unverified'; verification?: undefined; changedSince: RepoPath[] }
  | {
      /** `stale-elsewhere`: only files that would not land have changed. */
      standing: 'current' | 'stale-elsewhere' | 'stale';
      verification: StoredVerification;
      changedSince: RepoPath[];
    };

export async function standingOf(
  parts: Uses<'ledger' | 'repository' | 'settings'>,
  { tasks, candidate }: Selection,
): Promise<Standing> {
  const unverified: Standing = { standing: 'unverified', changedSince: [] };
  if (candidate.kind !== 'ready') return unverified;
  const { verify, worktree } = parts.settings();
  const key = commandsKey(verify.commands, worktree.setup);
  const { verifications } = parts.ledger.state;
  const own = verdictFor(
    parts.ledger.state,
    tasks.map((task) => task.id),
    key,
  );

  // Merging some of the tasks that passed together leaves the rest with the very tree that passed.
  const sameTree = [...verifications.values()].findLast(
    (each) =>
      each.tree === candidate.tree &&
      each.commandsKey === key &&
      (each === own ||
        (each.result === 'passed' && candidate.files.every((file) => each.files.includes(file)))),
  );
  if (sameTree) return { standing: 'current', verification: sameTree, changedSince: [] };
  if (!own?.tree) return unverified;

  // Nothing pins a checked tree, so `git gc` may have taken it.
  const differences = await entriesBetween(parts.repository, own.tree, candidate.tree).catch(() => undefined);
  const changedSince = differences?.map((change) => change.path) ?? [];
  const landing = new Set([...candidate.files, ...own.files]);
  const elsewhere = differences && own.commandsKey === key && !changedSince.some((file) => landing.has(file));
  return { standing: elsewhere ? 'stale-elsewhere' : 'stale', verification: own, changedSince };
}
