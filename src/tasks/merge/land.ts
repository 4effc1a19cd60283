import { DeputyError } from '../../contract/errors';
import { applyLanding } from '../../git/landing/landing';
import { recoverLanding } from '../../git/landing/recovery';
import { unpin } from '../../git/core/refs';
import { reopening } from '../state/claims';
import type { Context } from '../parts/parts';
import type { JournalEvent, LandingClaim } from '../state/events';
import { listFiles, requireSaved } from './refusals';
import { unsavedAmong } from './merge-preview';
import type { TaskRecord } from '../state/record';

async function end(context: Context, claim: LandingClaim, landed: boolean): Promise<void> {
  const { ledger, audit, worktrees } = context;
  const { checkout } = claim.place;
  const tasks = await Promise.all(claim.tasks.map((id) => ledger.resolve(id)));
  const consequences = ({ id }: { id: string }): JournalEvent[] =>
    claim.undoes ? reopening(ledger, ledger.get(id)) : [{ type: 'task-merged', id, at: claim.at }];
  await ledger.commit(() => [
    { type: 'landing-ended', checkout, landed },
    ...(landed ? tasks.flatMap(consequences) : []),
  ]);
  if (!landed) return;

  const { override, ...details } = claim.audit;
  if (override) await audit.record('override', { tasks: claim.tasks, ...override });
  await audit.record(claim.undoes ? 'undo' : 'merge', { tasks: claim.tasks, ...details });
  if (!claim.undoes) for (const id of claim.tasks) context.inBackground(worktrees.release(id));
}

/** Brings a landing that was cut short wholly to one side, and says which. */
export async function settleLanding(
  context: Context,
  claim: LandingClaim,
): Promise<'landed' | 'rolled-back'> {
  const { outcome, leftAlone } = await recoverLanding(context.repository, claim.landing);
  await end(context, claim, outcome === 'landed');
  if (leftAlone.length > 0) {
    const { text } = listFiles(context.place.prefix, leftAlone);
    context.warn(
      `${text} changed while a merge was cut short, and ${leftAlone.length > 1 ? 'were' : 'was'} left alone.`,
    );
  }
  return outcome;
}

function requireUnchanged(context: Context, tasks: TaskRecord[]): void {
  const changed = tasks.find(({ id, result }) => {
    const now = context.ledger.get(id);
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
  context: Context,
  claim: LandingClaim,
  { landedBefore, tasks }: Premises,
): Promise<void> {
  await context.presence.announce();
  requireSaved(context.place.prefix, await unsavedAmong(context, claim.landing.files));
  context.ledger.note((state) => {
    if (state.landings.has(claim.place.checkout) || state.landed !== landedBefore) {
      throw new DeputyError('in-use', 'Another merge or undo came first. Nothing was written. Try again.');
    }
    requireUnchanged(context, tasks);
    return [{ type: 'landing-started', claim }];
  });
}

/** Journals the intent, changes the user's files, then journals the outcome. */
export async function land(
  context: Context,
  intent: Omit<LandingClaim, 'place' | 'at' | 'window'>,
  premises: Premises,
): Promise<void> {
  const { place, presence, repository, ledger } = context;
  const claim = { ...intent, place, at: Date.now(), window: presence.window };
  try {
    await makeClaim(context, claim, premises);
  } catch (error) {
    await unpin(repository, [`merges/${claim.id}`]).catch(() => undefined);
    throw error;
  }
  try {
    await ledger.flush();
    await applyLanding(repository, claim.landing);
  } catch (error) {
    if ((await settleLanding(context, claim)) === 'rolled-back') throw error;
    return;
  }
  await end(context, claim, true);
}
