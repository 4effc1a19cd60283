import { appendFileSync, mkdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { StoredEntry } from '../contract/conversation';
import { codeOf } from '../contract/errors';
import { parseJson } from './journal-lines';
import { storageError } from './storage-error';

/** A reader passes over lines of a format that it does not know, so the first release sees only its own kinds. */
const FORMATS: Record<StoredEntry['kind'], number> = {
  prompt: 1,
  text: 1,
  'tool-call': 1,
  'tool-result': 1,
  notice: 1,
  answer: 2,
  thinking: 2,
  reminder: 2,
  summary: 2,
  'hand-over': 2,
};

/** One file of JSON lines a task, read only when someone asks for it. */
export class Transcripts {
  constructor(private readonly folder: string) {}

  append(task: string, entries: StoredEntry[]): void {
    const lines = entries.map((entry) => `\n${JSON.stringify({ format: FORMATS[entry.kind], ...entry })}\n`);
    try {
      mkdirSync(this.folder, { recursive: true });
      appendFileSync(this.fileOf(task), lines.join(''));
    } catch (error) {
      throw storageError(error, this.fileOf(task));
    }
  }

  async read(task: string): Promise<StoredEntry[]> {
    const text = await readFile(this.fileOf(task), 'utf8').catch((error: unknown) => {
      if (codeOf(error) === 'ENOENT') return '';
      throw storageError(error, this.fileOf(task));
    });
    return text
      .split('\n')
      .filter(Boolean)
      .flatMap((line) => {
        const { format, ...entry } = (parseJson(line) ?? {}) as StoredEntry & { format?: number };
        return format && format === FORMATS[entry.kind] ? [entry] : [];
      });
  }

  private fileOf(task: string): string {
    return join(this.folder, `${task}.jsonl`);
  }
}
