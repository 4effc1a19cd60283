import { posix } from 'node:path';
import { DeputyError } from '../contract/errors';
import type { CheckedFinding, Finding } from '../contract/task';

/** A file without its white space, and where in that each line begins. */
interface Squeezed {
  text: string;
  lineStarts: number[];
}

/** A shorter quotation, such as `}`, is found almost anywhere, so it counts only on its own line. */
const DISTINCTIVE = /([\p{L}\p{N}].*){3}/u;

const squeeze = (text: string): string => text.normalize('NFC').replace(/\s+/g, '');

/** One spelling for a path as a model may write it, such as `./src\a.ts`. */
export const tidyPath = (path: string): string => posix.normalize(path.replaceAll('\\', '/'));

/** Looks each quotation up in its file. That shows that the code is there, not that the claim is true. */
export async function checkFindings(
  findings: Finding[],
  read: (path: string) => Promise<string | undefined>,
): Promise<CheckedFinding[]> {
  const files = new Map<string, Squeezed | undefined>();
  const checked: CheckedFinding[] = [];
  for (const finding of findings) {
    const path = tidyPath(finding.path.trim());
    if (!files.has(path)) files.set(path, await read(path).then(squeezeFile, unreadable));
    const file = files.get(path);
    const line = file && locate(file, finding);
    checked.push(
      line === undefined
        ? { ...finding, path, evidence: 'unsupported' }
        : { ...finding, path, line, evidence: line === finding.line ? 'confirmed' : 'moved' },
    );
  }
  return checked;
}

function unreadable(error: unknown): undefined {
  if (!(error instanceof DeputyError)) throw error;
}

function squeezeFile(content: string | undefined): Squeezed | undefined {
  if (content === undefined) return undefined;
  const text = content.normalize('NFC').replace(/[^\S\n]+/g, '');
  const lineStarts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) {
    lineStarts.push(end + 1 - lineStarts.length);
  }
  return { text: text.replaceAll('\n', ''), lineStarts };
}

function locate(file: Squeezed, { quote, line }: Finding): number | undefined {
  const places = spellingsOf(quote).map((spelling) => nearest(file, spelling, line));
  return places.includes(line) ? line : places.find((place) => place !== undefined);
}

/** Models copy what surrounded the code too: a fence, line numbers, or a diff's plus signs. */
function spellingsOf(quote: string): string[] {
  const unfenced = quote
    .trim()
    .replace(/^```.*\r?\n([^]*)```$/, '$1')
    .replace(/^`([^`]+)`$/, '$1');
  const unnumbered = unfenced.replace(/^[ \t]*\d+(\t|:| ?\|)/gm, '');
  const spellings = [quote, unfenced, unnumbered, unnumbered.replace(/^\+/gm, '')].map(squeeze);
  return [...new Set(spellings)].filter(Boolean);
}

/** The claimed line if the quotation covers it, else the line where its closest occurrence begins. */
function nearest({ text, lineStarts }: Squeezed, quote: string, claimed: number): number | undefined {
  const lineAt = (offset: number): number => lineStarts.findLastIndex((start) => start <= offset) + 1;
  const from = lineStarts[Math.max(claimed, 1) - 1] ?? text.length;
  const found = [text.lastIndexOf(quote, from), text.indexOf(quote, from)].filter((offset) => offset >= 0);
  if (found.some((offset) => lineAt(offset) <= claimed && claimed <= lineAt(offset + quote.length - 1))) {
    return claimed;
  }
  if (!DISTINCTIVE.test(quote.slice(0, 200))) return undefined;
  return found.map(lineAt).sort((a, b) => Math.abs(a - claimed) - Math.abs(b - claimed))[0];
}
