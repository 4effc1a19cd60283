import type { CheckedFinding } from '../../contract/task';
import { evidenceLabel } from '../../review/findings';
import type { ReviewOutcome } from '../../review/outcome';
import { indented, oneLine, paragraphs, plain } from '../terminal/text';
import type { Colours } from '../terminal/text';

/** As compilers print theirs, so that a terminal makes a link of the place. */
export function findingText(finding: CheckedFinding, colours: Colours): string {
  const { path, line, severity, message, quote, evidence } = finding;
  const paint = { error: colours.red, warning: colours.yellow, info: colours.blue }[severity];
  return [
    `${colours.bold(`${oneLine(path)}:${line}`)}: ${paint(severity)}: ${indented(plain(message)).trim()}`,
    quote.trim() && colours.dim(plain(quote).trimEnd().replace(/^/gm, '  │ ')),
    evidence === 'unsupported' && `  ${colours.yellow(evidenceLabel(finding))}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function reviewText(outcome: ReviewOutcome, colours: Colours): string {
  const leftOut = (title: string, files: ReviewOutcome['skipped']): string | false =>
    files.length > 0 &&
    [colours.bold(title), ...files.map(({ path, reason }) => `  ${oneLine(path)}: ${oneLine(reason)}`)].join(
      '\n',
    );
  return paragraphs(
    colours.bold(oneLine(outcome.title)),
    ...outcome.reports.map(
      ({ name, text }) => `${colours.dim(`${name} reports:`)}\n${indented(plain(text))}`,
    ),
    ...[...outcome.findings, ...outcome.unsupported].map((finding) => findingText(finding, colours)),
    leftOut('Not reviewed', outcome.notReviewed),
    leftOut('Skipped', outcome.skipped),
    `${outcome.summary}.`,
  );
}
