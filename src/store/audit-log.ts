import { appendFile, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { storageError } from './storage-error';

export async function appendAudit(file: string, line: Record<string, unknown>): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await appendFile(file, `${JSON.stringify(line)}\n`);
  } catch (error) {
    throw storageError(error, file);
  }
}
