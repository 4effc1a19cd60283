import { DeputyError, messageOf } from '../contract/errors';
import type { ReviewGroup } from '../contract/group';
import { LIMITS } from '../contract/limits';
import type { ReviewFinding } from '../contract/review';
import type { TaskRequest } from '../contract/task';
import { count, label } from '../contract/wording';
import type { Snapshot } from '../git/snapshots/snapshot';
import type { Engine } from '../tasks/engine';
import { cutEnd } from '../workers/cut';
import { frameUntrusted } from '../workers/framing';
import { commitNamed } from './material/branches';
import { reviewOutcome } from './outcome';
import { FOREIGN_CODE, REVIEWER } from './prepare';
import { isChallengeable } from './rulings';

const CLAIMS_A_CHILD = 10;
const CLAIM_CHARACTERS = 3_000;

const CHALLENGE = `A reviewer makes the claims below. Many such claims are false, so settle each from the code: read the lines, their callers and their tests, and look for the guard that the reviewer missed.

Answer each claim with one finding, and report nothing else.
- If it is true, set \`upholds\` to its id and quote the faulty line. Where a small script can show the defect, add it as \`reproduction\`. You need not run it yourself.
- If it is false, set \`refutes\` to its id, quote the line that shows this, in whichever file, and give the reason as the message.
- If you cannot tell, leave it out.`;

/** The claim alone. The reviewer's summary, script and conversation would lead the challenger the same way. */
function claimOf({ id, path, line, message, quote, absent }: ReviewFinding): string {
  const parts = [
    `Claim ${id}, at ${path}:${line}`,
    message,
    quote && `Quoted: ${quote}`,
    absent && `Missing: ${absent}`,
  ];
  return cutEnd(parts.filter(Boolean).join('\n'), CLAIM_CHARACTERS);
}

/** One for each file that has errors or warnings that nobody has settled. */
function requestsFor(engine: Engine, group: ReviewGroup, { first = false } = {}): TaskRequest[] {
  const { findings, challenging } = reviewOutcome(engine, group);
  const due = findings.filter((each) => isChallengeable(each) && (first || !challenging.includes(each.id)));
  const batches = [...new Set(due.map(({ path }) => path))].flatMap((path) => {
    const claims = due.filter((finding) => finding.path === path);
    return claims.flatMap((_, at) =>
      at % CLAIMS_A_CHILD ? [] : [{ path, claims: claims.slice(at, at + CLAIMS_A_CHILD) }],
    );
  });
  return batches.slice(0, LIMITS.reviewers).map(({ path, claims }) => ({
    description: label(`Challenge ${count(claims.length, 'finding')} in ${path}`),
    prompt: [
      CHALLENGE,
      ...(group.snapshot?.foreign ? [FOREIGN_CODE] : []),
      frameUntrusted('The claims', claims.map(claimOf).join('\n\n')),
    ].join('\n\n'),
    agent: REVIEWER,
    model: group.request?.model,
    challenges: claims.map(({ id }) => id),
  }));
}

/** What challenging a review's open findings would take. Nothing if there are none. */
export async function challengeCost(engine: Engine, group: ReviewGroup): Promise<string | undefined> {
  const requests = group.snapshot ? requestsFor(engine, group) : [];
  if (requests.length === 0) return undefined;
  const findings = requests.flatMap(({ challenges = [] }) => challenges).length;
  const most = await engine.estimates.mostRequests(requests);
  return `${count(findings, 'finding')}, ${count(requests.length, 'challenger')}, at most ${count(most, 'model request')}`;
}

export async function reviewNamed(engine: Engine, id: string): Promise<ReviewGroup> {
  if (!engine.groups.find(id)) await engine.tasks.loadHistory();
  const group = engine.groups.find(id);
  if (group?.kind === 'review') return group;
  throw new DeputyError('unknown-task', `There is no review "${id}".`);
}

async function start(engine: Engine, group: ReviewGroup, requests: TaskRequest[]): Promise<void> {
  const options = { origin: 'review', group: group.id, snapshot: group.snapshot as Snapshot } as const;
  const started = await Promise.all(
    requests.map(async (request) => ({
      findings: request.challenges ?? [],
      ...(await engine.runs.delegate(request, options).then(
        ({ id }) => ({ task: id }),
        (error: unknown) => ({ problem: messageOf(error) }),
      )),
    })),
  );
  await engine.groups.update(group.id, (now) =>
    now.kind === 'review' ? { ...now, challenges: [...(now.challenges ?? []), ...started] } : now,
  );
}

/** Whoever stops a reviewer wants no more children. The findings can be challenged later. */
export async function challengeWhenReviewed(engine: Engine, group: ReviewGroup): Promise<void> {
  const reviewers = await engine.tasks.wait(group.parts.flatMap(({ task }) => task ?? []));
  const ended = reviewers.every(({ progress }) =>
    ['completed', 'partial', 'failed'].includes(progress.status),
  );
  await start(engine, group, ended ? requestsFor(engine, group, { first: true }) : []);
}

/** Starts challengers for a review that has begun, on the code that it read. */
export async function challengeReview(engine: Engine, id: string): Promise<ReviewGroup> {
  const group = await reviewNamed(engine, id);
  const requests = requestsFor(engine, group);
  if (requests.length === 0)
    throw new DeputyError('invalid-request', 'This review has no error or warning left to challenge.');
  if (!group.snapshot || !(await commitNamed(engine.repository, group.snapshot.commit)))
    throw new DeputyError('stale', 'The code of this review is no longer on record. Review it again.');
  await start(engine, group, requests);
  return group;
}
