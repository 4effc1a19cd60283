import { createHash } from 'node:crypto';
import type { CheckedFinding } from '../contract/task';
import type { ReviewOutcome } from '../review/outcome';
import type { ShownFinding } from './protocol/pages';

/** Stays the same while a review's later parts change the order. */
export function keyOf({ path, line, message, evidence }: CheckedFinding): string {
  return createHash('sha256')
    .update(JSON.stringify([path, line, message, evidence]))
    .digest('hex')
    .slice(0, 12);
}

export function shownFindings({ findings, unsupported }: ReviewOutcome): ShownFinding[] {
  return [...findings, ...unsupported].map((finding) => ({ ...finding, key: keyOf(finding) }));
}
