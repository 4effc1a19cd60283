/** The patterns in a scope as a person types it: apart by commas or lines, perhaps in quotes. */
export function patternsIn(text: string): string[] {
  const patterns = [''];
  let braces = 0;
  for (const piece of text.split(/([{},\n])/)) {
    if (piece === '{') braces++;
    if (piece === '}') braces = Math.max(0, braces - 1);
    if (piece === '\n' || (piece === ',' && braces === 0)) patterns.push('');
    else patterns.push(`${patterns.pop()}${piece}`);
  }
  return patterns.map((pattern) => pattern.trim().replace(/^(["'`])(.*)\1$/, '$2')).filter(Boolean);
}
