import { LIMITS } from '../../contract/limits';
import type { Excerpt } from './material';

export interface Part {
  files: string[];
  text: string;
}

/** Room for a heading. */
const OVERHEAD = 100;

/**
 * Packs excerpts, in order so that neighbours stay together, into parts of about `size` characters.
 * Only a file too large for one part is split, and no character of it is dropped.
 */
export function divide(excerpts: Excerpt[], size: number): Part[] {
  const parts: Part[] = [];
  for (const excerpt of excerpts) {
    const pieces = piecesOf(excerpt.lines, Math.max(size - excerpt.path.length - OVERHEAD, OVERHEAD));
    for (const [index, piece] of pieces.entries()) {
      const position = pieces.length > 1 ? `, piece ${index + 1} of ${pieces.length}` : '';
      const text = `File: ${excerpt.path} (${excerpt.note}${position})\n${piece}\n`;
      const last = parts.at(-1);
      const fits =
        last && last.text.length + text.length <= size && last.files.length < LIMITS.reviewPartFiles;
      if (!fits) {
        parts.push({ files: [excerpt.path], text });
        continue;
      }
      last.text += text;
      if (last.files.at(-1) !== excerpt.path) last.files.push(excerpt.path);
    }
  }
  return parts;
}

function piecesOf(lines: string[], size: number): string[] {
  const stretches = new RegExp(`.{1,${size}}`, 'gsu');
  const pieces: string[] = [];
  let piece = '';
  for (const stretch of lines.flatMap((line) => line.match(stretches) ?? [])) {
    if (piece.length + stretch.length > size && piece.length > OVERHEAD) {
      pieces.push(piece);
      piece = '';
    }
    piece += `${stretch}\n`;
  }
  return [...pieces, piece];
}
