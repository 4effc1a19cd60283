import { DeputyError } from '../../contract/errors';
import { unpin } from '../../git/core/refs';
import { applyLanding } from '../../git/landing/landing';
import { recoverLanding } from '../../git/landing/recovery';
import type { Uses } from '../parts/parts';
import { reopening } from '../state/claims';
import { beatenBy, losersTo, losing } from '../state/contests';
import type { JournalEvent, LandingClaim } from '../state/events';
import type { TaskRecord } from '../state/record';
import { unsavedAmong } from './merge-preview';
import { listFiles, requireSaved } from './refusals';

type Needs = Uses<
  'audit' | 'chores' | 'editor' | 'ledger' | 'place' | 'presence' | 'repository' | 'warn' | 'worktrees'
>;

async function end(parts: Needs, claim: LandingClaim, landed: boolean): Promise<void> {
  const { ledger, audit, worktrees } = parts;
  const { checkout } = claim.place;
  const { override, ...details } = claim.audit;
  const tasks = await Promise.all(claim.tasks.map((id) => ledger.resolve(id)));
  const { at } = claim;
  const consequences = ({ id }: { id: string }): JournalEvent[] => {
    const task = ledger.get(id);
    if (claim.undoes) return [task, ...beatenBy(ledger, task)].flatMap((each) => reopening(ledger, each));
    const losses = losersTo(ledger, task).flatMap((loser) => losing(loser, id, at));
    return [{ type: 'task-merged', id, at, override }, ...losses];
  };
  await ledger.appendDurably(() => [
    { type: 'landing-ended', checkout, landed },
    ...(landed ? tasks.flatMap(consequences) : []),
  ]);
  if (!landed) return;

  if (override) await audit.record('override', { tasks: claim.tasks, ...override });
  await audit.record(claim.undoes ? 'undo' : 'merge', { tasks: claim.tasks, ...details });
  if (claim.undoes) return;
  const losers = tasks.flatMap((task) => beatenBy(ledger, task));
  if (losers.length > 0) await audit.record('discard', { tasks: losers.map(({ id }) => id) });
  for (const { id } of [...tasks, ...losers]) parts.chores.add(worktrees.release(id));
}

/** Brings a landing that was cut short wholly to one side, and says which. */
export async function settleLanding(parts: Needs, claim: LandingClaim): Promise<'landed' | 'rolled-back'> {
  const { outcome, leftAlone } = await recoverLanding(parts.repository, claim.landing);
  await end(parts, claim, outcome === 'landed');
  if (leftAlone.length > 0) {
    const { text } = listFiles(parts.place.prefix, leftAlone);
    parts.warn(
      `${text} changed while a merge was cut short, and ${leftAlone.length > 1 ? 'were' : 'was'} left alone.`,
    );
  }
  return outcome;
}

function requireUnchanged(parts: Uses<'ledger'>, tasks: TaskRecord[]): void {
  const changed = tasks.find(({ id, result }) => {
    const now = parts.ledger.get(id);
    return now.disposition !== 'open' || now.result?.commit !== result?.commit;
  });
  if (changed)
    throw new DeputyError('in-use', `${changed.name} changed meanwhile. Nothing was written. Try again.`);
}

/** What a landing was prepared from. It is refused if any of that has changed. */
interface Premises {
  landedBefore: number;
  tasks: TaskRecord[];
}

/** One window at a time gets the claim. */
async function makeClaim(
  parts: Needs,
  claim: LandingClaim,
  { landedBefore, tasks }: Premises,
): Promise<void> {
  await parts.presence.announce();
  requireSaved(parts.place.prefix, await unsavedAmong(parts, claim.landing.files));
  parts.ledger.append((state) => {
    if (state.landings.has(claim.place.checkout) || state.landed !== landedBefore) {
      throw new DeputyError('in-use', 'Another merge or undo came first. Nothing was written. Try again.');
    }
    requireUnchanged(parts, tasks);
    return [{ type: 'landing-started', claim }];
  });
}

/** Journals the intent, changes the user's files, then journals the outcome. */
export async function land(
  parts: Needs,
  intent: Omit<LandingClaim, 'place' | 'at' | 'window'>,
  premises: Premises,
): Promise<void> {
  const { place, presence, repository, ledger } = parts;
  const claim = { ...intent, place, at: Date.now(), window: presence.window };
  try {
    await makeClaim(parts, claim, premises);
  } catch (error) {
    await unpin(repository, [`merges/${claim.id}`]).catch(() => undefined);
    throw error;
  }
  try {
    await ledger.flush();
    await applyLanding(repository, claim.landing);
  } catch (error) {
    if ((await settleLanding(parts, claim)) === 'rolled-back') throw error;
    return;
  }
  await end(parts, claim, true);
}
