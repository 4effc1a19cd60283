import { createHash } from 'node:crypto';
import type { ReviewFinding } from '../contract/review';
import type { CheckedFinding } from '../contract/task';

const SEVERITIES = ['error', 'warning', 'info'];
const SHARED_WORDS = 0.6;

/** Each says whether the quoted code is there, and nothing about whether the claim is true. */
const EVIDENCE_LABELS: Record<CheckedFinding['evidence'], string> = {
  confirmed: 'Quotation confirmed',
  moved: 'Quotation found on another line',
  unsupported: 'Unsupported: quotation not found',
};

export const EVIDENCE_CAVEAT =
  'A confirmed quotation shows that the code is there, not that the claim is true.';

export function evidenceLabel({ evidence, quote }: CheckedFinding): string {
  return evidence === 'confirmed' && !quote.trim() ? 'Absence confirmed' : EVIDENCE_LABELS[evidence];
}

/** Any finding can be shown. One that comes straight from a task's report has no standing. */
export type AnyFinding = CheckedFinding & Partial<ReviewFinding>;

export function standingOf({ run, ruling }: AnyFinding): ReviewFinding['standing'] {
  if (run?.result === 'failed') return 'reproduced';
  return ruling ? (ruling.holds ? 'upheld' : 'refuted') : 'unchallenged';
}

const STANDING_LABELS = {
  reproduced: 'Reproduced',
  upheld: 'Upheld by a second agent',
  refuted: 'Refuted by a second agent',
  unchallenged: undefined,
};

/** The most that is known of a finding, in a few words. */
export function standingLabel(finding: AnyFinding): string {
  const known = STANDING_LABELS[standingOf(finding)] ?? evidenceLabel(finding);
  return [known, finding.carried && 'carried over', finding.dismissed && 'dismissed']
    .filter(Boolean)
    .join(', ');
}

export function isSupported(finding: CheckedFinding): boolean {
  return finding.evidence !== 'unsupported';
}

const squeezed = (quote: string): string => quote.replace(/\s+/g, '');

/** Two reviews word a complaint differently, and one may quote more of the line than the other. */
export function isSamePlace(a: CheckedFinding, b: CheckedFinding): boolean {
  const [left, right] = [squeezed(a.quote), squeezed(b.quote)];
  const overlap = left !== '' && right !== '' && (left.includes(right) || right.includes(left));
  return a.path === b.path && (a.line === b.line || overlap);
}

function wordsOf(message: string): Set<string> {
  return new Set(message.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}

/** Two different complaints about one line are both kept. */
export function sayTheSame(a: string, b: string, share: number = SHARED_WORDS): boolean {
  const [left, right] = [wordsOf(a), wordsOf(b)];
  const shared = [...left].filter((word) => right.has(word)).length;
  return shared >= share * (left.size + right.size - shared);
}

/** Reproduced first, then worst first, then by place. */
export function byWeight(a: AnyFinding, b: AnyFinding): number {
  return (
    Number(standingOf(b) === 'reproduced') - Number(standingOf(a) === 'reproduced') ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    a.path.localeCompare(b.path, 'en') ||
    a.line - b.line
  );
}

/** Of two that say the same about one line, the weightier is kept. */
export function mergeFindings(findings: AnyFinding[]): AnyFinding[] {
  const kept = new Map<string, AnyFinding[]>();
  return findings.toSorted(byWeight).filter((finding) => {
    const place = `${isSupported(finding)} ${finding.line} ${finding.path}`;
    const neighbours = kept.get(place) ?? [];
    if (neighbours.some((other) => sayTheSame(other.message, finding.message))) return false;
    kept.set(place, [...neighbours, finding]);
    return true;
  });
}

/** An id comes from what a finding says, not from its line, so it outlasts reloads and edits elsewhere. */
export function withIds(findings: AnyFinding[]): ReviewFinding[] {
  const repeats = new Map<string, number>();
  return findings.map((finding) => {
    const content = JSON.stringify([finding.path, squeezed(finding.quote), finding.message]);
    const repeat = repeats.get(content) ?? 0;
    repeats.set(content, repeat + 1);
    const id = createHash('sha256').update(`${content}${repeat}`).digest('hex').slice(0, 12);
    return { ...finding, id, standing: standingOf(finding) };
  });
}
