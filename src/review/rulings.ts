import type { ReviewFinding } from '../contract/review';
import type { CheckedFinding } from '../contract/task';
import { isSamePlace, isSupported, standingOf } from './findings';

/** Reviews whose challengers this process starts once the reviewers have ended. */
export const challengesToCome = new Map<string, Promise<unknown>>();

export function isChallengeable(finding: ReviewFinding): boolean {
  return finding.standing === 'unchallenged' && finding.severity !== 'info';
}

/**
 * Takes in a challenger's answer. Silence refutes nothing, and neither does a quotation that is not in the code.
 * An answer that names no claim upholds the one claim about the same code.
 */
export function ruledOn(
  finding: ReviewFinding,
  claims: ReviewFinding[],
  given: CheckedFinding[],
): ReviewFinding {
  const isOnlyClaimAt = (answer: CheckedFinding): boolean =>
    claims.every((claim) => isSamePlace(claim, answer) === (claim.id === finding.id));
  const answers = given
    .filter(isSupported)
    .filter((each) =>
      each.refutes || each.upholds ? (each.refutes || each.upholds) === finding.id : isOnlyClaimAt(each),
    );
  const answer = answers.find(({ run }) => run?.result === 'failed') ?? answers.at(-1);
  if (!answer) return finding;
  const { refutes, message: reason, path, line, quote, reproduction, run } = answer;
  const ruled = {
    ...finding,
    ...(run && standingOf(finding) !== 'reproduced' && { reproduction, run }),
    ruling: { holds: !refutes, reason, path, line, quote },
  };
  return { ...ruled, standing: standingOf(ruled) };
}
