import { DeputyError } from '../../contract/errors';
import { cutEnd } from '../cut';

export interface Window {
  startLine?: number;
  endLine?: number;
  characters: number;
}

const LINE_CHARACTERS = 2_000;

/** Numbered lines of a file, ending with how to read on. */
export function viewOf(bytes: Buffer, { startLine = 1, endLine = Infinity, characters }: Window): string {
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
      // A line that is asked for alone is shown at length.
      const longest = Math.min(startLine === endLine ? Infinity : LINE_CHARACTERS, characters);
      const line = `${total}\t${cutEnd(text.slice(start, end).replace(/\r?\n$/, ''), longest, 'The line goes on.')}`;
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
