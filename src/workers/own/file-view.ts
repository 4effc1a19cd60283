import { DeputyError } from '../../contract/errors';

export interface Window {
  startLine?: number;
  endLine?: number;
  /** Where to begin within the first line, from 1. */
  startColumn?: number;
  characters: number;
}

const LINE_CHARACTERS = 2_000;

/** Numbered lines of a file, ending with how to read on. */
export function viewOf(bytes: Buffer, window: Window): string {
  const { startLine = 1, endLine = Infinity, startColumn = 1, characters } = window;
  if (bytes.includes(0)) {
    throw new DeputyError(
      'invalid-request',
      `The file is binary or UTF-16 (${bytes.length} bytes), so it cannot be shown. Leave it.`,
    );
  }
  const text = new TextDecoder().decode(bytes);
  if (text === '') return 'The file is empty.';

  const shown: string[] = [];
  let room = characters;
  let total = 0;
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    total++;
    if (total >= startLine && total <= endLine && room > 0) {
      const column = total === startLine ? startColumn : 1;
      // A line that is asked for alone, or from within, is shown at length.
      const longest = Math.min(startLine === endLine || column > 1 ? Infinity : LINE_CHARACTERS, characters);
      const line = partOfLine(text.slice(start, end).replace(/\r?\n$/, ''), total, column, longest);
      room -= line.length + 1;
      if (room > 0 || shown.length === 0) shown.push(line);
    }
    start = end;
  }

  if (shown.length === 0) {
    throw new DeputyError(
      'invalid-request',
      `The file has ${total} lines. Ask for a range within them, startLine first.`,
    );
  }
  const last = startLine + shown.length - 1;
  if (last < total)
    shown.push(`[Lines ${startLine}-${last} of ${total}. Read on with startLine ${last + 1}.]`);
  return shown.join('\n');
}

function partOfLine(line: string, number: number, column: number, characters: number): string {
  if (column > line.length + 1) {
    throw new DeputyError(
      'invalid-request',
      `Line ${number} has ${line.length} characters. Give a startColumn within them.`,
    );
  }
  // Providers reject half a surrogate pair, so neither end falls inside one.
  const whole = (at: number): number => (/[\udc00-\udfff]/.test(line[at] ?? '') ? at - 1 : at);
  const end = whole(column - 1 + characters);
  const shown = `${number}\t${line.slice(whole(column - 1), end)}`;
  if (end >= line.length) return shown;
  return `${shown}\n[The line goes on for ${line.length - end} characters. Read on with startLine ${number} and startColumn ${end + 1}.]`;
}
