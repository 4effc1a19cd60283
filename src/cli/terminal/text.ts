import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import { spelledOut } from '../../contract/wording';

export type Colours = ReturnType<typeof picocolors.createColors>;

/** Characters that move the cursor, or reorder a line. */
const MISLEADING = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

export function coloursFor(stream: NodeJS.WriteStream): Colours {
  return picocolors.createColors(
    stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
  );
}

/** Text from a model, a repository or a program, without its own colours. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/\r\n?/g, '\n').replace(MISLEADING, spelledOut);
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, ' ').trim();
}

export function indented(text: string): string {
  return text.trimEnd().replace(/^(?=.)/gm, '  ');
}

export function paragraphs(...blocks: (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n');
}
