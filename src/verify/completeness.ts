import type { Finding } from '../contract/task';

interface Expectations {
  description: string;
  prompt: string;
  expectedOutput?: string;
  acceptance?: string[];
}

interface Answer {
  summary: string;
  findings: Finding[];
  recommendations: string[];
}

/** Words that say what form an answer takes, or nothing at all, and so need not appear in it. */
const FILLER = new Set(
  `a all also an and any are as at be brief by can cite clear describe do does each every explain explanation find
  finding findings for from give has have how identify if in include includes including into is it its least line
  list lists mention mentions must name names no not number of on one or output provide report say says sentence
  short should show so state states still summary than that the their them there these they this to two was what
  when where whether which why will with`.split(/\s+/),
);
const STEM_LETTERS = 5;
const SHARE_NEEDED = 1 / 3;

/**
 * What the assignment asked for and the report does not seem to address. It compares words, so a gap
 * is a hint for the reader, and no gap is no proof.
 */
export function findGaps(assignment: Expectations, answer: Answer): string[] {
  const { description, prompt, expectedOutput, acceptance = [] } = assignment;
  if (!expectedOutput && acceptance.length === 0) return [];

  const findings = answer.findings.flatMap(({ path, quote, message, severity }) => [
    path,
    quote,
    message,
    severity,
  ]);
  const said = new Set(termsOf([answer.summary, ...answer.recommendations, ...findings].join('\n')));
  const shareOf = (text: string): number => {
    const terms = termsOf(text);
    return terms.length === 0 ? 1 : terms.filter((term) => said.has(term)).length / terms.length;
  };

  const gaps = acceptance
    .filter((criterion) => shareOf(criterion) < SHARE_NEEDED)
    .map((criterion) => `Acceptance criterion: ${criterion}`);
  if (expectedOutput && shareOf(expectedOutput) < SHARE_NEEDED)
    gaps.unshift(`Expected output: ${expectedOutput}`);
  if (shareOf([description, prompt, expectedOutput, ...acceptance].join('\n')) === 0) {
    gaps.unshift('The subject: the report shares no key word with the assignment');
  }
  return gaps;
}

function termsOf(text: string): string[] {
  const words = text
    .normalize('NFC')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/\p{Script=Han}/gu, ' $& ')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
  return [...new Set((words ?? []).filter((word) => !FILLER.has(word)).map(stemOf))];
}

function stemOf(word: string): string {
  return word.replace(/(?<=.{3})(ing|ed|es|e|(?<!s)s)$/, '').slice(0, STEM_LETTERS);
}
