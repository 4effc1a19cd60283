import { DeputyError } from '../../contract/errors';
import { entriesBetween } from '../../git/core/changes';
import type { EntryChange } from '../../git/core/changes';
import type { Uses } from '../parts/parts';
import { listFiles } from './refusals';
import { reviseResult, widenScope } from './revise';
import type { Selection } from './selection';
import { standingOf } from './standing';

/** Puts what a formatter or a generator changed into the results. A file in nobody's scope goes to the last. */
export async function takeCheckChanges(
  parts: Uses<'audit' | 'ledger' | 'place' | 'repository' | 'settings' | 'worktrees'>,
  selection: Selection,
): Promise<void> {
  const { repository, ledger } = parts;
  const { results, candidate } = selection;
  const { standing, verification } = await standingOf(parts, selection);
  const { rewritten, rewrittenTree } = verification ?? {};
  if (!rewrittenTree || candidate.kind !== 'ready')
    throw new DeputyError('invalid-request', 'The checks changed no file, so there is nothing to take.');
  // Nothing pins that tree, so `git gc` may have taken it.
  const differences = await entriesBetween(repository, candidate.tree, rewrittenTree).catch(() => undefined);
  if (standing !== 'current' || !differences)
    throw new DeputyError('stale', 'Files have changed since the checks ran. Run them again first.');

  const files = new Set(rewritten);
  const changes = differences.filter(({ path }) => files.has(path));
  const holderOf = ({ path }: EntryChange): string | undefined =>
    results.findLast(({ scope }) => scope.matches(path))?.id;
  const unheld = changes.filter((change) => !holderOf(change)).map(({ path }) => path);
  const last = results.at(-1)?.id ?? '';
  if (unheld.length > 0) await widenScope(parts, last, unheld);

  for (const { id, from, to } of candidate.steps) {
    const own = changes.filter((change) => (holderOf(change) ?? last) === id);
    if (own.length === 0) continue;
    const made = new Map((await entriesBetween(repository, from, to)).map((change) => [change.path, change]));
    const revised = own.map((change) => ({ ...change, from: (made.get(change.path) ?? change).from }));
    const { text } = listFiles(
      parts.place.prefix,
      own.map(({ path }) => path),
    );
    await reviseResult(
      parts,
      ledger.get(id),
      revised,
      `You took the checks' changes to ${text} into its result.`,
    );
  }
}
