import { closeSync, openSync, readSync } from 'node:fs';
import * as z from 'zod';
import { DeputyError } from '../contract/errors';

export const FORMAT = 1;

const NEWLINE = 0x0a;
const versioned = z.object({ format: z.number() });
const lineSchema = z.object({
  format: z.literal(FORMAT),
  seq: z.number().int().positive(),
  writer: z.string(),
  events: z.array(z.looseObject({ type: z.string() })),
});
export type JournalLine = z.infer<typeof lineSchema>;

/** The leading newline keeps a line apart from a torn one before it. */
export function encodeLine(seq: number, writer: string, events: object[]): string {
  return `\n${JSON.stringify({ format: FORMAT, seq, writer, events })}\n`;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function decodeLine(text: string, file: string): JournalLine | undefined {
  const value = parseJson(text);
  const format = versioned.safeParse(value).data?.format ?? FORMAT;
  if (format > FORMAT) {
    throw new DeputyError(
      'storage',
      `${file} was written by a newer Deputy (format ${format}; this one reads ${FORMAT}). It has been left untouched. Update Deputy to open it.`,
    );
  }
  return lineSchema.safeParse(value).data;
}

export function readBytes(file: string, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const descriptor = openSync(file, 'r');
  try {
    return buffer.subarray(0, readSync(descriptor, buffer, 0, length, start));
  } finally {
    closeSync(descriptor);
  }
}

/** Reads whole lines from `start`, about `budget` bytes of them. An unfinished last line stays unread. */
export function readLines(
  file: string,
  start: number,
  size: number,
  budget: number,
): { lines: JournalLine[]; end: number } {
  const bytes = readBytes(file, start, Math.min(budget, size - start));
  const whole = bytes.lastIndexOf(NEWLINE) + 1;
  const atEnd = budget >= size - start;
  if (whole === 0 && !atEnd) return readLines(file, start, size, budget * 4);

  const texts = bytes.toString('utf8', 0, whole).split('\n').filter(Boolean);
  const lines = texts.flatMap((text) => decodeLine(text, file) ?? []);
  const last = atEnd && whole < bytes.length ? decodeLine(bytes.toString('utf8', whole), file) : undefined;
  return last ? { lines: [...lines, last], end: start + bytes.length } : { lines, end: start + whole };
}
