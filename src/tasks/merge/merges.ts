import PQueue from 'p-queue';
import { DeputyError, parseRequest } from '../../contract/errors';
import type { MergeResult } from '../../contract/task';
import { unpin } from '../../git/core/refs';
import { prepareLanding } from '../../git/landing/landing';
import { prepareUndo } from '../../git/landing/undo';
import { makeCommits, planCommits } from '../../git/landing/user-commit';
import type { Uses } from '../parts/parts';
import { heldDeletionNote } from '../parts/worktrees';
import type { LandingClaim, MergeRecord } from '../state/events';
import { newId } from '../state/names';
import { samePlace } from '../state/record';
import type { TaskRecord } from '../state/record';
import { land, settleLanding } from './land';
import { previewOf } from './merge-preview';
import { listFiles, mergeOptionsSchema, passGate } from './refusals';
import type { MergeOptions } from './refusals';
import { select } from './selection';
import { reviewUndo } from './undo';

export type { MergeResult } from '../../contract/task';
export type { MergeOptions } from './refusals';

function editedMessages(tasks: TaskRecord[], { messages = {} }: MergeOptions): Record<string, string> {
  const byId = Object.entries(messages).map(([key, message]) => {
    const task = tasks.find(({ id, name }) => key === id || key === name);
    if (task) return [task.id, message] as const;
    throw new DeputyError(
      'invalid-request',
      `There is a commit message for "${key}", which is not being merged.`,
    );
  });
  return Object.fromEntries(byId);
}

/** The only code that changes the user's files. */
export class Merges {
  private readonly queue = new PQueue({ concurrency: 1 });

  constructor(
    private readonly parts: Uses<
      | 'audit'
      | 'chores'
      | 'editor'
      | 'ledger'
      | 'place'
      | 'presence'
      | 'repository'
      | 'settings'
      | 'snapshots'
      | 'warn'
      | 'worktrees'
    >,
  ) {}

  /** The merge that Undo would reverse. */
  last(): MergeRecord | undefined {
    const { ledger, place } = this.parts;
    return ledger.state.merges.findLast((merge) => samePlace(merge.place, place));
  }

  /** `justVerified` says that the results were read from their worktrees a moment ago. */
  async merge(ids: unknown, options: unknown = {}, justVerified = false): Promise<MergeResult> {
    const parsed = parseRequest(mergeOptionsSchema, options, 'The options');
    return this.inTurn(() => this.mergeNow(ids, parsed, justVerified));
  }

  undo(): Promise<MergeResult> {
    return this.inTurn(() => this.undoNow());
  }

  recover(): Promise<void> {
    return this.inTurn(async () => undefined);
  }

  idle(): Promise<void> {
    return this.queue.onIdle();
  }

  private inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.queue.add(async () => {
      await this.settleAbandoned();
      return work();
    });
  }

  private async settleAbandoned(): Promise<void> {
    const { ledger, presence, place } = this.parts;
    ledger.refresh();
    const found = ledger.state.landings.get(place.checkout);
    // Nothing else runs in this turn, so a claim of this window's is one whose end could not be written.
    if (!found || (found.window !== presence.window && (await presence.isAlive(found.window)))) return;
    await presence.announce();
    const claim = { ...found, window: presence.window };
    const current = (): LandingClaim | undefined => ledger.state.landings.get(place.checkout);
    ledger.append(() => (current() === found ? [{ type: 'landing-started', claim }] : []));
    if (current()?.window !== presence.window) return;
    const landed = (await settleLanding(this.parts, claim)) === 'landed';
    const fate = landed ? 'has been completed' : 'has been rolled back, so your files are as they were';
    this.parts.warn(`${claim.undoes ? 'An undo' : 'A merge'} was cut short, and ${fate}.`);
  }

  private async mergeNow(ids: unknown, options: MergeOptions, justVerified: boolean): Promise<MergeResult> {
    const { parts } = this;
    const { repository, place } = parts;
    const landedBefore = parts.ledger.state.landed;
    const selection = await select(parts, ids, justVerified);
    const { tasks, snapshot, candidate } = selection;
    const preview = await previewOf(parts, selection);
    const despite = passGate(place.prefix, preview, options);
    if (candidate.kind !== 'ready') throw new Error('The gate passed results that cannot land.');

    const messages = { ...preview.messages, ...editedMessages(tasks, options) };
    const steps = candidate.steps.filter(({ from, to }) => from !== to);
    const commits = steps.map(({ id, from, to }) => ({ message: messages[id] ?? '', from, to }));
    const plan = options.commit ? await planCommits(repository, commits) : undefined;

    const id = newId();
    const landing = await prepareLanding(repository, { id, from: snapshot.tree, to: candidate.tree });
    const { files } = listFiles(place.prefix, candidate.files);
    const since = listFiles(place.prefix, preview.changedSince);
    const audit: LandingClaim['audit'] = {
      files,
      verdict: preview.verification?.result,
      standing: preview.standing,
      changed_since_verdict: since.files,
      override: despite.length > 0 ? { reason: options.override ?? '', despite } : undefined,
    };
    const on = { head: snapshot.head, branch: snapshot.branch };
    const intent = { id, tasks: tasks.map((task) => task.id), landing, on, audit };
    await land(parts, intent, { landedBefore, tasks });

    const made = plan && (await makeCommits(repository, plan));
    if (made) {
      const { commits: ids, problem } = made;
      await parts.audit.record('commit', { tasks: intent.tasks, success: !problem, commits: ids, problem });
    }
    const hooked = listFiles(place.prefix, made?.changedByHooks ?? []).text;
    const warnings = [
      preview.alreadyMade && 'Your files already had these changes, so nothing was written.',
      ...tasks.map(heldDeletionNote),
      since.text && `Not covered by the checks, since they changed afterwards: ${since.text}.`,
      made?.problem,
      hooked && `A hook changed ${hooked}, and that change is not verified.`,
    ].flatMap((warning) => warning || []);
    return { files, commits: made?.commits ?? [], warnings };
  }

  private async undoNow(): Promise<MergeResult> {
    const { parts } = this;
    if (!this.last()) await parts.ledger.loadHistory();
    const merge = this.last();
    if (!merge) throw new DeputyError('invalid-request', 'There is no merge to undo.');
    const landedBefore = parts.ledger.state.landed;
    const id = newId();
    const landing = await prepareUndo(parts.repository, id, merge.landing);
    const warnings = await reviewUndo(parts.repository, merge, landing).catch(async (error: unknown) => {
      await unpin(parts.repository, [`merges/${id}`]);
      throw error;
    });
    const paths = landing.files.map((file) => file.path);
    const { files } = listFiles(parts.place.prefix, paths);
    const intent = { id, tasks: merge.tasks, landing, undoes: merge.id, audit: { files } };
    await land(parts, intent, { landedBefore, tasks: [] });
    return { files, commits: [], warnings };
  }
}
