import { constants } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';

// How many records a journal is known to have had. Without it, one that was cut between two records would look whole.

function fileOf(journal: string): string {
  return `${journal}.length`;
}

export async function readHighWater(journal: string): Promise<number> {
  return Number(await readFile(fileOf(journal), 'utf8').catch(() => '')) || 0;
}

/** Written in place at a fixed width, so that it is never empty or half there. */
export async function writeHighWater(journal: string, seq: number): Promise<void> {
  const flag = constants.O_WRONLY | constants.O_CREAT;
  await writeFile(fileOf(journal), String(seq).padStart(12, '0'), { flag }).catch(() => undefined);
}
