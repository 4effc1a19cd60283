import { DeputyError } from '../contract/errors';
import type { ReviewFinding } from '../contract/review';
import { fixFindings } from '../review/fix';
import { followFindings } from '../review/follow';
import type { FollowedFinding } from '../review/follow';
import { outcomeNamed } from '../review/outcome';
import type { ReviewOutcome } from '../review/outcome';
import type { Engine } from '../tasks/engine';
import type { TaskRecord } from '../tasks/state/record';
import type { Desk } from './desk';
import type { EngineAction } from './protocol/actions';
import type { ReviewPage, ShownFinding, TaskPage } from './protocol/pages';

function toShown({
  id,
  path,
  line,
  quote,
  absent,
  message,
  severity,
  evidence,
}: ReviewFinding): ShownFinding {
  return { key: id, path, line, quote, absent, message, severity, evidence };
}

export function shownFindings({ findings, unsupported }: ReviewOutcome): ShownFinding[] {
  return [...findings, ...unsupported].map(toShown);
}

async function followed(engine: Engine, desk: Desk, source: string): Promise<FollowedFinding[]> {
  return followFindings(engine, await outcomeNamed(engine, source), (path) => desk.presentText(engine, path));
}

async function placed(
  engine: Engine,
  desk: Desk,
  source: string,
  shown: ShownFinding[],
): Promise<ShownFinding[]> {
  if (shown.length === 0) return shown;
  const byId = new Map((await followed(engine, desk, source)).map((finding) => [finding.id, finding]));
  return shown.map((finding) => {
    const { line = finding.line, gone, fix } = byId.get(finding.key) ?? {};
    return {
      ...finding,
      line,
      gone,
      fix: fix && { id: fix.id, name: fix.name, merged: fix.disposition === 'merged' },
    };
  });
}

/** Puts a page's findings on their present lines, and says which are gone or fixed. */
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
  const finding = (await followed(engine, desk, source)).find((each) => each.id === id);
  if (!finding) throw new DeputyError('invalid-request', 'This finding is no longer on record.');
  await desk.openFile(engine, finding.path, finding.line);
}

export async function fix(
  engine: Engine,
  { source, findings, after }: Extract<EngineAction, { kind: 'fix' }>,
): Promise<TaskRecord> {
  const chosen = (await outcomeNamed(engine, source)).findings.filter(({ id }) => findings.includes(id));
  return fixFindings(engine, chosen, after);
}
