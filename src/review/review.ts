import { randomUUID } from 'node:crypto';
import { DeputyError, messageOf } from '../contract/errors';
import type { ReviewGroup } from '../contract/group';
import type { Review, ReviewRequest } from '../contract/review';
import { label } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import type { WaitOptions } from '../tasks/state/until';
import { reviewOutcome } from './outcome';
import type { ReviewOutcome } from './outcome';
import { prepareReview, whyEmpty } from './prepare';
import type { PreparedReview } from './prepare';

/** Changes that no reviewer can be shown still make a review, which lists them. No changes at all are refused. */
export async function startReview(engine: Engine, prepared: PreparedReview): Promise<ReviewGroup> {
  const { subject, baseBranch, snapshot, skipped, unread } = prepared;
  if (prepared.parts.length + unread.length + skipped.length === 0)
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
  const group: ReviewGroup = { kind: 'review', id, title, createdAt, subject, baseBranch, parts, skipped };
  await engine.groups.save(group);
  return group;
}

/** Resolves when every reviewer has ended, the time is up or the signal fires. The reviewers go on regardless. */
export async function waitForReview(
  engine: Engine,
  group: ReviewGroup,
  options?: WaitOptions,
): Promise<ReviewOutcome> {
  const reviewers = group.parts.flatMap(({ task }) => (task ? (engine.tasks.latest(task)?.id ?? task) : []));
  await engine.tasks.wait(reviewers, options);
  return reviewOutcome(engine, group);
}

/** An outcome as the API and the command give it. */
export function toReview(outcome: ReviewOutcome): Review {
  const { id, summary, findings, unsupported, covered, pending, notReviewed, skipped } = outcome;
  const unfinished = pending.map((path) => ({ path, reason: 'Its reviewer has not finished.' }));
  return structuredClone({
    id,
    summary,
    findings: [...findings, ...unsupported],
    reviewed: covered,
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
