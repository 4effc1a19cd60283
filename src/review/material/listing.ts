const CONTEXT_LINES = 3;
/** A function or other block around a change is shown whole if it is no longer than this. */
export const BLOCK_LINES = 150;
const STRING_LINES = 20;
const GAP = '…';

/** One line of a hunk. A removed line has no number. */
interface Row {
  number?: number;
  mark: string;
  text: string;
}

export function listingLine({ number, mark, text }: Row): string {
  return `${number ?? ''}\t${mark}${text}`;
}

function hunksOf(patch: string): Row[][] {
  const hunks: Row[][] = [];
  let next = 0;
  let inHunk = false;
  for (const line of patch.split(/\r?\n/)) {
    const start = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
    const mark = line.charAt(0);
    if (start !== undefined) {
      hunks.push([]);
      [next, inHunk] = [Number(start), true];
    } else if (line.startsWith('diff ')) inHunk = false;
    else if (inHunk && /[ +-]/.test(mark))
      hunks.at(-1)?.push({ number: mark === '-' ? undefined : next++, mark, text: line.slice(1) });
  }
  return hunks;
}

/** Blank lines have no depth. A line that closes or continues a block, such as `} else {`, is just inside it. */
function depthOf({ text }: Row): number {
  const indent = text.search(/\S/);
  if (indent < 0) return Infinity;
  return /^([)\]{}]|end\b)/.test(text.slice(indent)) ? indent + 0.5 : indent;
}

/** The later lines of a string in backticks are indented as its text is, and say nothing of blocks. */
function depthsOf(rows: Row[]): number[] {
  const depths = rows.map(depthOf);
  let opened = -Infinity;
  for (const [at, { mark, text }] of rows.entries()) {
    if (mark === '-' || text.split('`').length % 2 === 1) continue;
    const closes = at - opened <= STRING_LINES;
    if (closes) depths.fill(Infinity, opened + 1, at + 1);
    opened = closes ? -Infinity : at;
  }
  return depths;
}

/** The outermost block around a row that is short enough. Indentation marks blocks in nearly every language. */
function blockAround(depths: number[], at: number): [first: number, last: number] {
  let block: [number, number] = [at, at];
  let outermost = Infinity;
  let last = at;
  for (let first = at; first >= 0 && last - first < BLOCK_LINES; first--) {
    const depth = depths[first] ?? Infinity;
    if (depth >= outermost || !Number.isInteger(depth)) continue;
    outermost = depth;
    while (last - first < BLOCK_LINES && (depths[last + 1] ?? -1) > depth) last++;
    if (last - first < BLOCK_LINES) block = [first, last];
  }
  return block;
}

function shownRows(rows: Row[]): Row[][] {
  const depths = depthsOf(rows);
  const shown = rows.map(() => false);
  for (const [at, { mark, text }] of rows.entries()) {
    if (mark === ' ') continue;
    const [first, last] = text.trim() ? blockAround(depths, at) : [at, at];
    const start = Math.max(Math.min(first, at - CONTEXT_LINES), 0);
    shown.fill(true, start, Math.max(last, at + CONTEXT_LINES) + 1);
  }
  const runs: Row[][] = [];
  for (const [at, row] of rows.entries()) {
    if (!shown[at]) continue;
    if (!shown[at - 1]) runs.push([]);
    runs.at(-1)?.push(row);
  }
  return runs;
}

/** Numbers the changed lines of a patch made with `BLOCK_LINES` of context, and the functions around them. */
export function listChanges(patch: string): string[] {
  return hunksOf(patch)
    .flatMap(shownRows)
    .flatMap((run, index) => [...(index > 0 ? [GAP] : []), ...run.map(listingLine)]);
}
