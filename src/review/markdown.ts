import { describeRun, REPRODUCTION_CAVEAT } from '../contract/reproduction';
import { escapeMarkdown, fenced } from './escape';
import { EVIDENCE_CAVEAT, standingLabel } from './findings';
import type { AnyFinding } from './findings';
import type { ReviewOutcome } from './outcome';

function proofBlocks({ ruling, reproduction, run }: AnyFinding): (string | undefined)[] {
  const ruled = ruling && [
    escapeMarkdown(`The second agent, at ${ruling.path}:${ruling.line}: ${ruling.reason}`),
    ruling.quote && fenced(ruling.quote),
  ];
  const shown = reproduction && [
    escapeMarkdown(`Its reproduction: ${describeRun(run)}`),
    ...reproduction.files.flatMap(({ path, content }) => [
      escapeMarkdown(`${path}:`),
      fenced(content.trimEnd()),
    ]),
    fenced(`$ ${reproduction.command}\n${run?.output ?? ''}`.trimEnd()),
  ];
  return [...(ruled ?? []), ...(shown ?? [])];
}

export function findingMarkdown(finding: AnyFinding): string {
  const { path, line, severity, message, quote, absent } = finding;
  const heading = `**${escapeMarkdown(path)}:${line}** (${severity}) ${escapeMarkdown(message)}`;
  const missing = absent && `Missing: ${escapeMarkdown(absent)}`;
  return [heading, quote && fenced(quote), missing, `_${standingLabel(finding)}_`, ...proofBlocks(finding)]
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

export function caveatsFor({ findings }: ReviewOutcome): string[] {
  const isReproduced = findings.some(({ standing }) => standing === 'reproduced');
  return [...(findings.length > 0 ? [EVIDENCE_CAVEAT] : []), ...(isReproduced ? [REPRODUCTION_CAVEAT] : [])];
}

export function findingSections(outcome: ReviewOutcome): string[] {
  return [
    ...section('Findings', [...caveatsFor(outcome), ...outcome.findings.map(findingMarkdown)]),
    ...section('Dismissed findings', outcome.dismissed.map(findingMarkdown)),
    ...section('Refuted findings', outcome.refuted.map(findingMarkdown)),
    ...section('Unsupported findings', outcome.unsupported.map(findingMarkdown)),
    ...list('Not challenged', outcome.unanswered),
  ];
}

export function coverageMarkdown(outcome: ReviewOutcome): string {
  return [
    ...list('Not reviewed', outcome.notReviewed),
    ...list('Still being reviewed', outcome.pending),
    ...list(
      'Reviewed',
      outcome.covered.filter((path) => !outcome.carried.includes(path)),
    ),
    ...list('Unchanged since an earlier review', outcome.carried),
    ...list('Skipped', outcome.skipped),
  ].join('\n\n');
}

/** Whatever a child wrote stays text. */
export function findingsMarkdown(outcome: ReviewOutcome): string {
  const reports = outcome.reports.map(({ name, text }) => `**${escapeMarkdown(name)}**\n\n${fenced(text)}`);
  const blocks = [
    `# ${escapeMarkdown(outcome.title)}`,
    escapeMarkdown(outcome.summary),
    ...findingSections(outcome),
    coverageMarkdown(outcome),
    ...section('Reports', reports),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
