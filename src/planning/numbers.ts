import { listed } from '../contract/wording';
import type { Step } from '../contract/task';
import { inOrder } from './graph';

/** The user sees a step by its place in the plan, and never by its id. */
function numberOf(steps: Step[], id: string): number {
  return inOrder(steps).findIndex((step) => step.id === id) + 1;
}

/** "step 3", or "steps 1 and 2". */
export function stepsNamed(steps: Step[], ids: string[]): string {
  return `step${ids.length > 1 ? 's' : ''} ${listed(ids.map((id) => String(numberOf(steps, id))))}`;
}

/** The gate's messages name steps by id, as a JSON plan does. This rewrites one for a numbered list. */
export function withNumbers(steps: Step[], message: string): string {
  return message.replace(
    /(Step |step )?"([^"]+)"|(?<=was parallel with )(.+?)(?=\] )/g,
    (whole, word, quoted, bare) => {
      const number = numberOf(steps, (quoted ?? bare) as string);
      return number > 0 ? `${(word as string | undefined) ?? 'step '}${number}` : whole;
    },
  );
}
