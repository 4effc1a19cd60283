import { randomUUID } from 'node:crypto';
import { DeputyError, messageOf } from '../contract/errors';
import type { ReviewGroup } from '../contract/group';
import type { Review, ReviewRequest } from '../contract/review';
import { label } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import { hasEnded } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import type { WaitOptions } from '../tasks/state/until';
import { challengeWhenReviewed, reviewNamed } from './challenge';
import { allFindings, reviewOutcome } from './outcome';
import type { ReviewOutcome } from './outcome';
import { prepareReview, whyEmpty } from './prepare';
import type { PreparedReview } from './prepare';
import { challengesToCome } from './rulings';

/** Changes that no reviewer can be shown still make a review, which lists them. No changes at all are refused. */
export async function startReview(engine: Engine, prepared: PreparedReview): Promise<ReviewGroup> {
  const { subject, baseBranch, snapshot, skipped, unread, request, prints, carried } = prepared;
  if (prepared.parts.length + unread.length + skipped.length + carried.files.length === 0)
    throw new DeputyError('invalid-request', whyEmpty(prepared));
  const id = `review-${randomUUID()}`;
  const createdAt = Date.now();
  const refusals: unknown[] = [];
  const parts: ReviewGroup['parts'] = await Promise.all(
    prepared.parts.map(async ({ files, request }) => {
      try {
        return {
          files,
          task: (await engine.runs.delegate(request, { origin: 'review', group: id, snapshot })).id,
        };
      } catch (error) {
        refusals.push(error);
        return { files, problem: messageOf(error) };
      }
    }),
  );
  if (refusals.length > 0 && refusals.length === parts.length) throw refusals[0];
  for (const problem of new Set(unread.map((each) => each.reason))) {
    parts.push({ problem, files: unread.filter((each) => each.reason === problem).map((each) => each.path) });
  }
  const title = label(`Review of ${subject}`);
  const dismissals = prepared.dismissals.map((each) => ({ id: each.id, line: each.line }));
  const remembered = { request, snapshot, prints, carried, dismissals };
  const group: ReviewGroup = {
    kind: 'review',
    id,
    title,
    createdAt,
    subject,
    baseBranch,
    parts,
    skipped,
    ...remembered,
  };
  const saved = engine.groups.save(group);
  if (request.challenge) {
    // It fails only with the journal, which says so itself. The findings then stay unchallenged.
    const started = saved.then(() => challengeWhenReviewed(engine, group)).catch(() => undefined);
    challengesToCome.set(
      id,
      started.finally(() => challengesToCome.delete(id)),
    );
  }
  await saved;
  return group;
}

/** The same request, on the files as they are now. */
export async function reviewAgain(engine: Engine, id: string, fresh = false): Promise<ReviewGroup> {
  const { request } = await reviewNamed(engine, id);
  if (!request) throw new DeputyError('invalid-request', 'What this review compared is not on record.');
  return startReview(engine, await prepareReview(engine, { ...request, fresh }));
}

/** The latest handles of a review's reviewers and challengers. */
export function childrenOf(engine: Engine, { parts, challenges = [] }: ReviewGroup): TaskRecord[] {
  return [...parts, ...challenges].flatMap(({ task }) => engine.tasks.latest(task ?? '') ?? []);
}

/** Resolves when all its children have ended, the time is up or the signal fires. They go on regardless. */
export async function waitForReview(
  engine: Engine,
  group: ReviewGroup,
  options?: WaitOptions,
): Promise<ReviewOutcome> {
  const now = (): ReviewGroup => (engine.groups.find(group.id) as ReviewGroup | undefined) ?? group;
  const wait = (): Promise<TaskRecord[]> =>
    engine.tasks.wait(
      childrenOf(engine, now()).map(({ id }) => id),
      options,
    );
  if ((await wait()).every(hasEnded)) {
    await challengesToCome.get(group.id);
    await wait();
  }
  return reviewOutcome(engine, now());
}

/** An outcome as the API and the command give it. */
export function toReview(outcome: ReviewOutcome): Review {
  const { id, summary, covered, carried, pending, notReviewed, skipped } = outcome;
  const unfinished = pending.map((path) => ({ path, reason: 'Its reviewer has not finished.' }));
  return structuredClone({
    id,
    summary,
    findings: allFindings(outcome),
    reviewed: covered,
    carried,
    notReviewed: [...notReviewed, ...unfinished],
    skipped,
  });
}

export async function runReview(
  engine: Engine,
  request: ReviewRequest,
  options?: WaitOptions,
): Promise<Review> {
  const group = await startReview(engine, await prepareReview(engine, request));
  return toReview(await waitForReview(engine, group, options));
}
