/** From the surest mark of a failure to the weakest. A passing test may well have "error" in its name. */
const MARKS = [
  /^\s*(?:not ok\b|[✖✗✕×●] |FAIL(?:ED)?\b|--- FAIL|E {3}|Traceback )|panicked at/,
  /\b\w*(?:Error|Exception)\b[^:]{0,30}:|\berror(?:\[\w+\]| TS\d+)?:|^\s*\d+:\d+\s+error\b/,
  /(?<!\b0 )\b(?:error|fail(?:ed|ing|ure)?)s?\b(?!:? 0\b)/i,
];
const LINE_CHARACTERS = 500;

/** The index of the line at which a command's output first tells of its failure, or -1. */
export function failureLine(lines: string[]): number {
  const firsts = MARKS.map((mark) => lines.findIndex((line) => mark.test(line.slice(0, LINE_CHARACTERS))));
  return firsts.find((index) => index >= 0) ?? -1;
}
