import { isUtf8 } from 'node:buffer';
import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { size } from '../../contract/wording';

export interface Edit {
  oldText: string;
  newText: string;
  replaceAll?: boolean;
}

// Strings in this file hold one character a byte, so that bytes in any encoding survive untouched.
const BOM = '\xef\xbb\xbf';
const REPLACEMENT_CHARACTER = '\ufffd';

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');
const utf8Of = (text: string): string => Buffer.from(withLf(text).replace(/^\ufeff/, '')).toString('latin1');

function refuse(message: string): never {
  throw new DeputyError('invalid-request', message);
}

/** Replaces text whichever line ends the file uses, and leaves every other byte as it was. */
export function applyEdit(before: Buffer, edit: Edit): { bytes: Buffer; replaced: number } {
  requireEditable(before, edit);
  const [oldText, newText] = [utf8Of(edit.oldText), utf8Of(edit.newText)];
  if (oldText === '')
    refuse('oldText is empty. Quote the text to replace, or use write_file for a new file.');
  if (oldText === newText) refuse('oldText and newText are the same, so there is nothing to change.');

  const file = before.toString('latin1');
  const matches = findMatches(withLf(file), oldText, edit.replaceAll ?? false);
  if (before.length + matches.length * (newText.length - oldText.length) > LIMITS.fileWriteBytes) {
    throw new DeputyError('limit-exceeded', `The file would pass ${size(LIMITS.fileWriteBytes)}. Add less.`);
  }

  // What both texts share is not rewritten, so a line quoted for context keeps its own line end.
  const { head, tail } = sharedEnds(oldText, newText);
  const inserted = newText.slice(head, newText.length - tail);
  const cursor = new Cursor(file);
  const pieces: string[] = [];
  for (const match of matches) {
    pieces.push(cursor.takeUpTo(match + head), inserted.replaceAll('\n', cursor.lineEnd()));
    cursor.takeUpTo(match + oldText.length - tail);
  }
  pieces.push(cursor.takeUpTo(Infinity));
  return { bytes: Buffer.from(pieces.join(''), 'latin1'), replaced: matches.length };
}

/** Each edit sees the text that the one before it left. If any is refused, none is made. */
export function applyEdits(before: Buffer, edits: Edit[]): { bytes: Buffer; replaced: number } {
  let [bytes, replaced] = [before, 0];
  for (const [index, edit] of edits.entries()) {
    try {
      const outcome = applyEdit(bytes, edit);
      [bytes, replaced] = [outcome.bytes, replaced + outcome.replaced];
    } catch (error) {
      if (edits.length === 1 || !(error instanceof DeputyError)) throw error;
      throw new DeputyError(
        error.code,
        `No edit was made. In edit ${index + 1} of ${edits.length}: ${error.message}`,
      );
    }
  }
  return { bytes, replaced };
}

/** New content for a whole file, with the byte order mark and CRLF line ends that the old one had. */
export function rewrite(before: Buffer | undefined, content: string): Buffer {
  if (!before) return Buffer.from(content);
  if (!isUtf8(before) && content.includes(REPLACEMENT_CHARACTER)) {
    refuse(
      'The file is not UTF-8, and rewriting it would destroy the characters shown as \ufffd. Use edit_file.',
    );
  }
  const file = before.toString('latin1');
  const usesCrlf = file.includes('\r\n') && !/(?<!\r)\n/.test(file);
  const text = usesCrlf ? content.replace(/\r?\n/g, '\r\n') : content;
  return Buffer.from(file.startsWith(BOM) ? text.replace(/^\ufeff?/, '\ufeff') : text);
}

function requireEditable(before: Buffer, { oldText, newText }: Edit): void {
  if (before.includes(0)) {
    refuse(
      'The file is binary or UTF-16, so it cannot be edited as text. Leave it, and say so in your report.',
    );
  }
  if (/\P{ASCII}/u.test(oldText + newText) && !isUtf8(before)) {
    refuse(
      'The file is not UTF-8, so oldText and newText must be plain ASCII. Edit around the other characters.',
    );
  }
}

function findMatches(text: string, wanted: string, all: boolean): number[] {
  const matches: number[] = [];
  const step = all ? wanted.length : 1;
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + step)) {
    matches.push(at);
    if (!all && matches.length > 1) {
      refuse('oldText occurs more than once. Add surrounding lines to make it unique, or set replaceAll.');
    }
    if (matches.length > LIMITS.editMatches) {
      refuse(`oldText occurs more than ${LIMITS.editMatches} times. Make it more specific.`);
    }
  }
  if (matches.length > 0) return matches;
  return refuse(
    `oldText ${whyNoMatch(text, wanted)}. Read the file again and copy the text exactly, without line numbers.`,
  );
}

function whyNoMatch(text: string, wanted: string): string {
  const squeeze = (each: string): string => each.replace(/[ \t\r\n]+/g, '');
  let before = squeeze(text).indexOf(squeeze(wanted));
  if (before < 0) return 'was not found';
  const lines = text.split('\n');
  const first = Math.max(
    0,
    lines.findIndex((line) => (before -= squeeze(line).length) < 0),
  );
  const there = lines.slice(first, first + wanted.trim().split('\n').length).join('\n');
  const tabs = (each: string): number => each.split('\t').length;
  const difference = `differs from the file in its white space, at line ${first + 1}`;
  if (tabs(there) > tabs(wanted)) return `${difference}: the file has tabs that oldText lacks`;
  return tabs(there) < tabs(wanted) ? `${difference}: oldText has tabs that the file lacks` : difference;
}

function sharedEnds(a: string, b: string): { head: number; tail: number } {
  const shortest = Math.min(a.length, b.length);
  let head = 0;
  while (head < shortest && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < shortest && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return { head, tail };
}

/** Walks a file forwards by offsets in which CRLF counts as one character. */
class Cursor {
  private at = 0;
  private returnsPassed = 0;
  private nextCrlf: number;
  private nextNewline = -1;
  private readonly lastNewline: number;

  constructor(private readonly file: string) {
    this.nextCrlf = file.indexOf('\r\n');
    this.lastNewline = file.lastIndexOf('\n');
  }

  takeUpTo(offset: number): string {
    while (this.nextCrlf >= 0 && this.nextCrlf < offset + this.returnsPassed) {
      this.returnsPassed++;
      this.nextCrlf = this.file.indexOf('\r\n', this.nextCrlf + 2);
    }
    const from = this.at;
    this.at = offset + this.returnsPassed;
    return this.file.slice(from, this.at);
  }

  /** The present line's; on a last line without one, the previous line's. */
  lineEnd(): string {
    if (this.nextNewline < this.at) {
      this.nextNewline = this.at > this.lastNewline ? this.lastNewline : this.file.indexOf('\n', this.at);
    }
    return this.file[this.nextNewline - 1] === '\r' ? '\r\n' : '\n';
  }
}
