const QUOTED = /^\s*(["'`])([^\n]*?)\1\s*(?:[,\n]|$)/;

/** How much of the text the first pattern takes, up to a line end or a comma outside braces. */
function lengthOfFirst(text: string): number {
  let braces = 0;
  for (const { 0: mark, index } of text.matchAll(/[{},\n]/g)) {
    if (mark === '\n' || (mark === ',' && braces === 0)) return index;
    if (mark !== ',') braces = Math.max(0, braces + (mark === '{' ? 1 : -1));
  }
  return text.length;
}

/** The patterns in a scope as a person types it: apart by commas or lines, perhaps in quotes. */
export function patternsIn(text: string): string[] {
  const patterns: string[] = [];
  for (let rest = text.trim(); rest; rest = rest.trimStart()) {
    const quoted = QUOTED.exec(rest);
    const length = quoted ? quoted[0].length - 1 : lengthOfFirst(rest);
    patterns.push(quoted?.[2] ?? rest.slice(0, length).trim());
    rest = rest.slice(length + 1);
  }
  return patterns.filter(Boolean);
}

/** The reverse of `patternsIn`. */
export function typedScope(patterns: string[]): string {
  return patterns
    .map((pattern) => (patternsIn(pattern)[0] === pattern ? pattern : `"${pattern}"`))
    .join(', ');
}
