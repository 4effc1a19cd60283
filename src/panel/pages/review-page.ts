import type { ReviewGroup } from '../../contract/group';
import { count } from '../../contract/wording';
import { challengeCost } from '../../review/challenge';
import { reviewOutcome } from '../../review/outcome';
import type { ReviewOutcome } from '../../review/outcome';
import type { Engine } from '../../tasks/engine';
import { shownFindings } from '../findings';
import { offer } from '../offers';
import type { Offer } from '../protocol/actions';
import type { Note, TaskRow, Tone } from '../protocol/overview';
import type { ReviewPage } from '../protocol/pages';
import { reviewTone, taskRow } from '../rows';

function filesNote(tone: Tone, what: string, files: (string | { path: string; reason: string })[]): Note[] {
  const items = files.map((file) => (typeof file === 'string' ? file : `${file.path}: ${file.reason}`));
  return items.length > 0 ? [{ tone, text: `${count(items.length, 'file')} ${what}`, items }] : [];
}

async function nextSteps(engine: Engine, review: ReviewGroup, outcome: ReviewOutcome): Promise<Note[]> {
  const cost = outcome.finished && (await challengeCost(engine, review));
  if (!cost) return [];
  return [
    {
      tone: 'idle',
      text: 'A second agent can try to reproduce or refute the errors and warnings',
      detail: `${cost}.`,
      items: outcome.unanswered,
      offers: [offer('Challenge', { kind: 'challenge', group: review.id })],
    },
  ];
}

function again({ id: group, request }: ReviewGroup, { finished, carried }: ReviewOutcome): Offer[] {
  if (!finished || !request) return [];
  const hint = 'Reads only the files that have changed since';
  return [
    offer('Review Again', { kind: 'reviewAgain', group }, { hint }),
    ...(carried.length > 0
      ? [offer('Read Every File Again', { kind: 'reviewAgain', group, fresh: true })]
      : []),
  ];
}

export async function reviewPage(engine: Engine, review: ReviewGroup): Promise<ReviewPage> {
  const outcome = reviewOutcome(engine, review);
  const { id, title, subject, parts, challenges = [] } = review;
  const rowsOf = (children: { task?: string }[]): TaskRow[] =>
    children.flatMap(({ task = '' }) => engine.tasks.latest(task) ?? []).map((task) => taskRow(engine, task));
  const read = outcome.covered.filter((path) => !outcome.carried.includes(path));
  return {
    kind: 'review',
    id,
    title,
    subject,
    status: { tone: reviewTone(outcome), text: outcome.summary, offers: again(review, outcome) },
    next: await nextSteps(engine, review, outcome),
    findings: shownFindings(outcome),
    coverage: [
      ...filesNote('bad', 'not reviewed', outcome.notReviewed),
      ...filesNote('busy', 'being reviewed', outcome.pending),
      ...filesNote('good', 'reviewed', read),
      ...filesNote('good', 'unchanged since an earlier review', outcome.carried),
      ...filesNote('muted', 'skipped', outcome.skipped),
    ],
    reviewers: rowsOf(parts),
    challengers: rowsOf(challenges),
    reports: outcome.reports,
  };
}
