import type { CheckedFinding } from '../contract/task';
import { escapeMarkdown, fenced } from './escape';
import { EVIDENCE_CAVEAT, evidenceLabel } from './findings';
import type { ReviewOutcome } from './outcome';

export function findingMarkdown(finding: CheckedFinding): string {
  const { path, line, severity, message, quote, absent } = finding;
  const heading = `**${escapeMarkdown(path)}:${line}** (${severity}) ${escapeMarkdown(message)}`;
  const missing = absent && `Missing: ${escapeMarkdown(absent)}`;
  return [heading, quote && fenced(quote), missing, `_${evidenceLabel(finding)}_`]
    .filter(Boolean)
    .join('\n\n');
}

function section(title: string, blocks: string[], separator = '\n\n'): string[] {
  return blocks.length > 0 ? [`## ${title}`, blocks.join(separator)] : [];
}

function list(title: string, files: (string | { path: string; reason: string })[]): string[] {
  const items = files.map((file) => (typeof file === 'string' ? file : `${file.path}: ${file.reason}`));
  return section(
    title,
    items.map((item) => `- ${escapeMarkdown(item)}`),
    '\n',
  );
}

export function coverageMarkdown(outcome: ReviewOutcome): string {
  return [
    ...list('Not reviewed', outcome.notReviewed),
    ...list('Still being reviewed', outcome.pending),
    ...list('Reviewed', outcome.covered),
    ...list('Skipped', outcome.skipped),
  ].join('\n\n');
}

/** Whatever a child wrote stays text. */
export function findingsMarkdown(outcome: ReviewOutcome): string {
  const reports = outcome.reports.map(({ name, text }) => `**${escapeMarkdown(name)}**\n\n${fenced(text)}`);
  const blocks = [
    `# ${escapeMarkdown(outcome.title)}`,
    escapeMarkdown(outcome.summary),
    ...(outcome.findings.length > 0 ? [EVIDENCE_CAVEAT] : []),
    ...section('Findings', outcome.findings.map(findingMarkdown)),
    ...section('Unsupported findings', outcome.unsupported.map(findingMarkdown)),
    coverageMarkdown(outcome),
    ...section('Reports', reports),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
