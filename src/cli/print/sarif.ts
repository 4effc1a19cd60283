import { version } from '../../../package.json';
import type { LeftOut, Review, ReviewFinding } from '../../contract/review';
import { standingLabel } from '../../review/findings';

const RULE = 'deputy/review';
const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;
const RANKS = { reproduced: 100, upheld: 70, unchallenged: 40, refuted: 0 };

/** In a SARIF message, brackets make a link and braces a placeholder. */
function message(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') || 'No message' };
}

/** Why a finding no longer counts, if it does not. */
function suppressionOf({ standing, ruling, dismissed }: ReviewFinding): object[] {
  const justification =
    standing === 'refuted' ? `Refuted: ${ruling?.reason}` : dismissed && 'Dismissed by the user.';
  return justification ? [{ kind: 'external', status: 'accepted', justification }] : [];
}

/** A SARIF 2.1.0 log. `prefix` is the workspace folder below the repository's root, to which its paths are relative. */
export function sarifOf(review: Review, prefix: string): object {
  const at = (path: string, region?: object): object[] => {
    const uri = Buffer.from(prefix + path)
      .toString()
      .split('/')
      .map(encodeURIComponent)
      .join('/');
    return [{ physicalLocation: { artifactLocation: { uri, uriBaseId: '%SRCROOT%' }, region } }];
  };
  const result = (finding: ReviewFinding): object => ({
    ruleId: RULE,
    ruleIndex: 0,
    // Some readers pass over suppressions, and go by the level alone.
    level: suppressionOf(finding).length > 0 ? 'none' : LEVELS[finding.severity],
    rank: RANKS[finding.standing],
    suppressions: suppressionOf(finding),
    message: message(
      finding.standing === 'unchallenged'
        ? finding.message
        : `${finding.message} (${standingLabel(finding)})`,
    ),
    locations: at(finding.path, {
      startLine: Math.max(1, finding.line),
      snippet: finding.quote ? { text: finding.quote } : undefined,
    }),
    partialFingerprints: { 'deputyFinding/v1': finding.id },
    properties: {
      evidence: finding.evidence,
      standing: finding.standing,
      reproduction: finding.reproduction,
      run: finding.run,
    },
  });
  const notice =
    (level: string, what: string) =>
    ({ path, reason }: LeftOut): object => ({
      level,
      message: message(`${what}: ${reason}`),
      locations: at(path),
    });
  const doubted = review.findings.filter(({ evidence }) => evidence === 'unsupported');
  const rule = {
    id: RULE,
    shortDescription: { text: 'A finding of a reviewing agent' },
    fullDescription: {
      text: 'A language model made this claim. Deputy checked that the code it quotes is there.',
    },
  };
  const notices = [
    ...review.notReviewed.map(notice('error', 'Not reviewed')),
    ...review.skipped.map(notice('note', 'Skipped')),
    ...doubted.map(({ path, message: reason }) =>
      notice('note', 'A finding quotes code that is not there')({ path, reason }),
    ),
  ];
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Deputy', version, rules: [rule] } },
        invocations: [
          { executionSuccessful: review.notReviewed.length === 0, toolExecutionNotifications: notices },
        ],
        results: review.findings.filter((finding) => !doubted.includes(finding)).map(result),
      },
    ],
  };
}
