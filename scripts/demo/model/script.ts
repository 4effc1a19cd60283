import { REMINDER_PREFIX, withRulesInline } from '../../../src/models/model';
import type { ModelMessage, ModelRequest } from '../../../src/models/model';
import { challenge, ending, investigateStock, repair, review, SCRIPTED, showLine, simplify } from './plays';
import type { Play, Turn } from './plays';
import { EMPTY_CART, PLAN, RESTOCK, ROUNDING, ROUNDING_AGAIN, TOTAL } from './sample';
import type { Repair } from './sample';

/** What Deputy says at Resume and at Redo. */
const CARRY_ON = /stopped before you finished|make the change again/;

const isPrompt = (message: ModelMessage): message is ModelMessage & { text: string } =>
  message.role === 'user' && !message.text.startsWith(REMINDER_PREFIX);

/** The request itself, without the rules before it and the notes after it, which name the sample's files too. */
const taskIn = (prompt: string): string => prompt.replace(/^.*^# Task: /ms, '').replace(/^# .*/ms, '');

function subjectOf(task: string): Repair | undefined {
  if (/stock\.js|last item/i.test(task)) return RESTOCK;
  if (/quantit/i.test(task) && task.includes('cart.js')) return TOTAL;
  return /rounding|fraction/i.test(task) && task.includes('discount.js') ? ROUNDING : undefined;
}

function playFor([first = '', ...followUps]: string[], edits: boolean): Play | undefined {
  const subject = subjectOf(taskIn(first));
  const latest = followUps.findLast((prompt) => !CARRY_ON.test(prompt));
  const asked = latest === undefined ? undefined : taskIn(latest);
  if (taskIn(first).startsWith('Challenge')) return asked ? undefined : challenge(first);
  if (!subject) return undefined;
  if (edits && !asked && /^Simplify canSell/i.test(taskIn(first))) return simplify();
  if (asked && /which line/i.test(asked)) return showLine(subject.path);
  if (!edits) return subject === RESTOCK && !asked ? investigateStock() : undefined;
  if (!asked || (subject === RESTOCK && /\bfix\b/i.test(asked))) return repair(subject);
  if (subject === TOTAL && /empty cart/i.test(asked)) return repair(EMPTY_CART);
  return subject === ROUNDING && /checks failed/.test(asked) ? repair(ROUNDING_AGAIN) : undefined;
}

function plan(opening: string): Turn {
  const known = /stock.*total.*rounding/is.test(opening.slice(opening.lastIndexOf('The objective:')));
  const steps = known
    ? PLAN
    : [{ id: 'scripted', description: 'This model is scripted', route: 'direct', prompt: SCRIPTED }];
  return { says: 'Planning.', calls: [['submit_plan', { steps }]] };
}

export function nextTurn(request: ModelRequest): Turn {
  const messages = withRulesInline(request);
  const tools = request.tools.map(({ name }) => name);
  const prompts = messages.filter(isPrompt).map(({ text }) => text);
  const [opening = ''] = prompts;
  if (tools.includes('submit_plan')) return plan(opening);
  if (!tools.includes('report')) return { says: SCRIPTED, calls: [] };
  if (prompts.length === 1 && taskIn(opening).startsWith('Review')) return review(opening);

  const play = playFor(prompts, tools.includes('edit_file'));
  // The model keeps no state, so the play starts over and is given the results so far.
  let turn = play?.next().value;
  for (const message of messages.slice(messages.findLastIndex(isPrompt))) {
    if (message.role === 'results') turn = play?.next(message.results.map(({ text }) => text)).value;
  }
  return turn ?? ending('partial', SCRIPTED);
}
