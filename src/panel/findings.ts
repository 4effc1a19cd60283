import { DeputyError } from '../contract/errors';
import { describeProof, isProved } from '../contract/reproduction';
import { followFindings } from '../review/follow';
import type { FollowedFinding } from '../review/follow';
import { allFindings, outcomeNamed } from '../review/outcome';
import type { ReviewOutcome } from '../review/outcome';
import type { Engine } from '../tasks/engine';
import type { Desk } from './desk';
import type { EngineAction } from './protocol/actions';
import type { ReviewPage, ShownFinding, TaskPage } from './protocol/pages';

export function shownFindings(outcome: ReviewOutcome): ShownFinding[] {
  return allFindings(outcome).map(({ id, ...finding }) => ({
    ...finding,
    key: id,
    challenging: outcome.challenging.includes(id),
  }));
}

function followed(engine: Engine, desk: Desk, outcome: ReviewOutcome): Promise<FollowedFinding[]> {
  const { findings, dismissed, refuted } = outcome;
  const supported = { ...outcome, findings: [...findings, ...dismissed, ...refuted] };
  return followFindings(engine, supported, (path) => desk.presentText(engine, path));
}

function fixOf(engine: Engine, { id, fix }: FollowedFinding): ShownFinding['fix'] {
  if (!fix) return undefined;
  const proof = engine.tasks.proofOf(fix.id, id);
  return {
    id: fix.id,
    name: fix.name,
    merged: fix.disposition === 'merged',
    proof: proof && { tone: isProved(proof) ? 'good' : 'warning', text: describeProof(proof) },
  };
}

async function placed(
  engine: Engine,
  desk: Desk,
  source: string,
  known: ShownFinding[],
): Promise<ShownFinding[]> {
  if (known.length === 0) return known;
  const outcome = await outcomeNamed(engine, source);
  const byId = new Map((await followed(engine, desk, outcome)).map((finding) => [finding.id, finding]));
  return shownFindings(outcome).map((finding) => {
    const now = byId.get(finding.key);
    return now ? { ...finding, line: now.line, gone: now.gone, fix: fixOf(engine, now) } : finding;
  });
}

/** Puts a page's findings on their present lines, and says which are gone, fixed or dismissed. */
export async function followingTheCode(
  engine: Engine,
  desk: Desk,
  source: string,
  page: TaskPage | ReviewPage,
): Promise<TaskPage | ReviewPage> {
  const findings = await placed(engine, desk, source, page.findings);
  if (page.kind === 'review') return { ...page, findings };
  const earlier = page.earlier.map(async (turn) => ({
    ...turn,
    findings: await placed(engine, desk, turn.id, turn.findings),
  }));
  return { ...page, findings, earlier: await Promise.all(earlier) };
}

/** The line is looked up at the click, because the page does not hear of every keystroke. */
export async function openFinding(
  engine: Engine,
  desk: Desk,
  { source, finding: id }: Extract<EngineAction, { kind: 'openFinding' }>,
): Promise<void> {
  const all = await followed(engine, desk, await outcomeNamed(engine, source));
  const finding = all.find((each) => each.id === id);
  if (!finding) throw new DeputyError('invalid-request', 'This finding is no longer on record.');
  await desk.openFile(engine, finding.path, finding.line);
}
