import { REMINDER_PREFIX } from '../../../src/models/model';
import type { ModelRequest } from '../../../src/models/model';
import { BUGS, PLAN, RESTOCK, ROUNDING, ROUNDING_AGAIN, STOCK, TOTAL } from './turns';
import type { Turn } from './turns';

const SCRIPTED =
  "I am a scripted demo model, not a language model, and know only the requests in the sample's README. For this one, run Deputy: Connect a Model.";

const ending = (status: string, summary: string, more: object = {}): Turn => ({
  says: summary,
  calls: [['report', { status, summary, ...more }]],
});

function review(assignment: string): Turn[] {
  const findings = BUGS.filter(({ path, quote }) => assignment.includes(path) && assignment.includes(quote));
  if (findings.length === 0) return [ending('partial', SCRIPTED)];
  return [
    ending('success', 'This scripted review knows the bugs of the sample, and lists those here.', {
      findings,
    }),
  ];
}

function turnsFor(opening: string, latest: string, tools: string[]): Turn[] {
  const task = opening.slice(opening.lastIndexOf('# Task: '));
  const edits = tools.includes('edit_file');
  if (latest !== opening) {
    return /checks failed/.test(latest) && opening.includes('src/discount.js')
      ? ROUNDING_AGAIN
      : [ending('partial', SCRIPTED)];
  }
  if (/^# Task: Review/.test(task)) return review(opening);
  if (edits && task.includes('stock.js')) return RESTOCK;
  if (edits && /quantit/i.test(task) && task.includes('cart.js')) return TOTAL;
  if (edits && /rounding|fraction/i.test(task) && task.includes('discount.js')) return ROUNDING;
  if (!edits && /last item/i.test(task)) return STOCK;
  return [ending('partial', SCRIPTED)];
}

export function nextTurn({ messages, tools }: ModelRequest): Turn {
  const names = tools.map(({ name }) => name);
  const prompts = messages.flatMap((message, index) =>
    message.role === 'user' && !message.text.startsWith(REMINDER_PREFIX) ? { text: message.text, index } : [],
  );
  const [opening, latest] = [prompts[0]?.text ?? '', prompts.at(-1)];
  if (names.includes('submit_plan')) {
    const known = /stock.*total.*rounding/is.test(opening.slice(opening.lastIndexOf('The objective:')));
    const steps = known
      ? PLAN
      : [{ id: 'scripted', description: 'This model is scripted', route: 'direct', prompt: SCRIPTED }];
    return { says: 'Planning.', calls: [['submit_plan', { steps }]] };
  }
  if (!latest || !names.includes('report')) return { says: SCRIPTED, calls: [] };
  const turns = turnsFor(opening, latest.text, names);
  const since = messages.slice(latest.index);
  const last = since.findLast((message) => message.role === 'results');
  const round = since.filter(({ role }) => role === 'assistant').length;
  const expected = turns[round - 1]?.expects;
  // A script must not claim what did not happen, as when the user has changed the file.
  if (expected && !last?.results.every(({ text }) => expected.test(text))) {
    return ending('partial', `The files are not as the script expects. ${SCRIPTED}`);
  }
  return turns[round] ?? ending('partial', SCRIPTED);
}
