import { appendFileSync, mkdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../contract/errors';
import type { TranscriptEntry } from '../contract/transcript';
import { FORMAT, parseJson } from './journal-lines';
import { storageError } from './storage-error';

/** One file of JSON lines a task, read only when someone asks for it. */
export class Transcripts {
  constructor(private readonly folder: string) {}

  append(task: string, entries: TranscriptEntry[]): void {
    const lines = entries.map((entry) => `\n${JSON.stringify({ format: FORMAT, ...entry })}\n`);
    try {
      mkdirSync(this.folder, { recursive: true });
      appendFileSync(this.fileOf(task), lines.join(''));
    } catch (error) {
      throw storageError(error, this.fileOf(task));
    }
  }

  async read(task: string): Promise<TranscriptEntry[]> {
    const text = await readFile(this.fileOf(task), 'utf8').catch((error: unknown) => {
      if (codeOf(error) === 'ENOENT') return '';
      throw storageError(error, this.fileOf(task));
    });
    return text
      .split('\n')
      .filter(Boolean)
      .flatMap((line) => {
        const { format, ...entry } = (parseJson(line) ?? {}) as { format?: number };
        return format === FORMAT ? [entry as TranscriptEntry] : [];
      });
  }

  private fileOf(task: string): string {
    return join(this.folder, `${task}.jsonl`);
  }
}
