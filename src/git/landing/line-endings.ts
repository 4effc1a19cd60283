/** Git's own test. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8_000).includes(0);
}

export function sameButForLineEndings(one: Buffer, other: Buffer): boolean {
  if (one.equals(other)) return true;
  if (isBinary(one) || isBinary(other)) return false;
  const unix = (bytes: Buffer): string => bytes.toString('latin1').replaceAll('\r\n', '\n');
  return unix(one) === unix(other);
}

/** A line that `model` has too keeps its ending there. Any other gets the ending that `model` uses most. */
export function withLineEndingsOf(model: Buffer, bytes: Buffer): Buffer {
  if (isBinary(model) || isBinary(bytes)) return bytes;
  const endings = new Map<string, string[]>();
  let lead = 0;
  for (const [line, ending] of linesOf(model).reverse()) {
    if (!ending) continue;
    if (!endings.get(line)?.push(ending)) endings.set(line, [ending]);
    lead += ending === '\r\n' ? 1 : -1;
  }
  const usual = lead > 0 ? '\r\n' : '\n';
  const lines = linesOf(bytes).map(
    ([line, ending]) => line + (ending && (endings.get(line)?.pop() ?? usual)),
  );
  return Buffer.from(lines.join(''), 'latin1');
}

/** Latin1 has a character for each byte, so every other byte survives. */
function linesOf(bytes: Buffer): [line: string, ending: string][] {
  const lines = bytes.toString('latin1').split('\n');
  return lines.map((line, index) => {
    if (index === lines.length - 1) return [line, ''];
    return line.endsWith('\r') ? [line.slice(0, -1), '\r\n'] : [line, '\n'];
  });
}
