import { describeRun, REPRODUCTION_CAVEAT } from '../../contract/reproduction';
import { standingLabel, standingOf } from '../../review/findings';
import type { AnyFinding } from '../../review/findings';
import type { ReviewOutcome } from '../../review/outcome';
import { spellReproduction } from '../../verify/reproduction';
import { indented, oneLine, paragraphs, plain } from '../terminal/text';
import type { Colours } from '../terminal/text';

const quoted = (text: string): string => plain(text).trimEnd().replace(/^/gm, '  │ ');

/** As compilers print theirs, so that a terminal makes a link of the place. */
export function findingText(finding: AnyFinding, colours: Colours): string {
  const { id, path, line, severity, message, quote, evidence, ruling, reproduction, run } = finding;
  const paint = { error: colours.red, warning: colours.yellow, info: colours.blue }[severity];
  const isReproduced = standingOf(finding) === 'reproduced';
  const tone = evidence === 'unsupported' ? colours.yellow : isReproduced ? colours.red : colours.dim;
  return [
    `${colours.bold(`${oneLine(path)}:${line}`)}: ${paint(severity)}: ${indented(plain(message)).trim()}`,
    quote.trim() && colours.dim(quoted(quote)),
    `  ${tone(standingLabel(finding))}${id ? colours.dim(` (${id})`) : ''}`,
    ruling && `  ${oneLine(`${ruling.path}:${ruling.line}: ${ruling.reason}`)}`,
    reproduction && `  Its reproduction: ${oneLine(describeRun(run))}`,
    reproduction &&
      isReproduced &&
      colours.dim(quoted(`$ ${spellReproduction(reproduction)}\n\n${run?.output}`)),
  ]
    .filter(Boolean)
    .join('\n');
}

export function reviewText(outcome: ReviewOutcome, colours: Colours): string {
  const { id, findings, unsupported, refuted, dismissed } = outcome;
  const listed = (title: string, lines: string[]): string | false =>
    lines.length > 0 && [colours.bold(title), ...lines.map((line) => `  ${oneLine(line)}`)].join('\n');
  const leftOut = (files: ReviewOutcome['skipped']): string[] =>
    files.map(({ path, reason }) => `${path}: ${reason}`);
  const folded = ({ id: own, path, line, message, ruling }: AnyFinding): string =>
    `${path}:${line} (${own}) ${message}${ruling?.holds === false ? ` But at ${ruling.path}:${ruling.line}: ${ruling.reason}` : ''}`;
  return paragraphs(
    colours.bold(oneLine(outcome.title)),
    ...outcome.reports.map(
      ({ name, text }) => `${colours.dim(`${name} reports:`)}\n${indented(plain(text))}`,
    ),
    ...[...findings, ...unsupported].map((finding) => findingText(finding, colours)),
    findings.some(({ standing }) => standing === 'reproduced') && colours.dim(REPRODUCTION_CAVEAT),
    listed('Dismissed', dismissed.map(folded)),
    listed('Refuted', refuted.map(folded)),
    listed('Not challenged', outcome.unanswered),
    listed('Not reviewed', leftOut(outcome.notReviewed)),
    listed('Skipped', leftOut(outcome.skipped)),
    findings.length > 0 && colours.dim(`deputy fix ${id} [FINDING...]\ndeputy dismiss ${id} FINDING...`),
    `${outcome.summary}.`,
  );
}
