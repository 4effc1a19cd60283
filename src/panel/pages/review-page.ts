import type { ReviewGroup } from '../../contract/group';
import { count } from '../../contract/wording';
import { reviewOutcome } from '../../review/outcome';
import type { Engine } from '../../tasks/engine';
import { shownFindings } from '../findings';
import type { Note, Tone } from '../protocol/overview';
import type { ReviewPage } from '../protocol/pages';
import { reviewTone, taskRow } from '../rows';

function filesNote(tone: Tone, what: string, files: (string | { path: string; reason: string })[]): Note[] {
  const items = files.map((file) => (typeof file === 'string' ? file : `${file.path}: ${file.reason}`));
  return items.length > 0 ? [{ tone, text: `${count(items.length, 'file')} ${what}`, items }] : [];
}

export function reviewPage(engine: Engine, review: ReviewGroup): ReviewPage {
  const outcome = reviewOutcome(engine, review);
  const { id, title, subject } = review;
  return {
    kind: 'review',
    id,
    title,
    subject,
    status: { tone: reviewTone(outcome), text: outcome.summary },
    findings: shownFindings(outcome),
    coverage: [
      ...filesNote('bad', 'not reviewed', outcome.notReviewed),
      ...filesNote('busy', 'being reviewed', outcome.pending),
      ...filesNote('good', 'reviewed', outcome.covered),
      ...filesNote('muted', 'skipped', outcome.skipped),
    ],
    reviewers: review.parts
      .flatMap((part) => engine.tasks.latest(part.task ?? '') ?? [])
      .map((task) => taskRow(engine, task)),
    reports: outcome.reports,
  };
}
