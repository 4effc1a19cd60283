import { DeputyError } from '../contract/errors';
import type { ReviewFinding } from '../contract/review';
import type { Engine } from '../tasks/engine';
import { dismissalOf, dismissalsOver, textAt } from './dismissals';
import { allFindings, outcomeNamed } from './outcome';
import type { ReviewOutcome } from './outcome';

export function findingsNamed(outcome: ReviewOutcome, ids: string[]): ReviewFinding[] {
  const all = allFindings(outcome);
  const unknown = ids.find((id) => !all.some((finding) => finding.id === id));
  if (unknown === undefined) return all.filter(({ id }) => ids.includes(id));
  throw new DeputyError('invalid-request', `There is no finding "${unknown}" in ${outcome.title}.`);
}

/** `source` is a review or a task. With `undo`, the findings stand again. */
export async function dismissFindings(
  engine: Engine,
  source: string,
  ids: string[],
  { undo = false } = {},
): Promise<ReviewOutcome> {
  const outcome = await outcomeNamed(engine, source);
  const { reviewed } = outcome;
  const group = engine.groups.find(engine.tasks.find(outcome.id)?.group ?? outcome.id);
  const within = group?.kind === 'review' ? group : { createdAt: 0 };
  for (const finding of findingsNamed(outcome, ids)) {
    if (undo) {
      for (const each of dismissalsOver(engine.groups.dismissals(), within, finding))
        await engine.groups.dismiss({ ...each, source: outcome.id }, { undone: true });
    } else {
      const text = reviewed && (await textAt(engine, reviewed.commit, finding.path));
      await engine.groups.dismiss(dismissalOf(finding, outcome.id, text));
    }
  }
  return outcomeNamed(engine, source);
}
