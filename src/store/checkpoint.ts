import { createHash } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { FORMAT, parseJson, readBytes } from './journal-lines';

const EDGE_BYTES = 512;

const checkpointSchema = z.object({
  format: z.literal(FORMAT),
  offset: z.number().int().positive(),
  seq: z.number().int(),
  fingerprint: z.string(),
  state: z.unknown(),
});

/** The state at a point in the journal. It is a cache: without it, opening only takes longer. */
export type Checkpoint = Pick<z.infer<typeof checkpointSchema>, 'offset' | 'seq' | 'state'>;

function fileOf(journal: string): string {
  return `${journal}.checkpoint`;
}

/** Tells a journal that grew from one that was replaced or cut. */
function fingerprint(journal: string, offset: number): string {
  const length = Math.min(EDGE_BYTES, offset);
  return createHash('sha256')
    .update(readBytes(journal, 0, length))
    .update(readBytes(journal, offset - length, length))
    .digest('hex');
}

export async function readCheckpoint(journal: string): Promise<Checkpoint | undefined> {
  const text = await readFile(fileOf(journal), 'utf8').catch(() => '');
  const checkpoint = checkpointSchema.safeParse(parseJson(text)).data;
  return checkpoint?.fingerprint === fingerprint(journal, checkpoint?.offset ?? 0) ? checkpoint : undefined;
}

export async function writeCheckpoint(journal: string, checkpoint: Checkpoint): Promise<void> {
  // Two windows share this name; what they garble fails to parse and is ignored.
  const draft = `${fileOf(journal)}.draft`;
  try {
    const stamp = { format: FORMAT, fingerprint: fingerprint(journal, checkpoint.offset) };
    await writeFile(draft, JSON.stringify({ ...stamp, ...checkpoint }));
    await rename(draft, fileOf(journal));
  } catch {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}
