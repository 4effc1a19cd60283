import { createHash } from 'node:crypto';
import { readFile, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { parseJson, readBytes } from './journal-lines';

const EDGE_BYTES = 512;

/** The first line of the file. The state follows it. */
const headerSchema = z.object({
  offset: z.number().int().positive(),
  seq: z.number().int(),
  seal: z.string(),
});

/** The state at a point in the journal. It is a cache: without it, opening only takes longer. */
export interface Checkpoint {
  offset: number;
  seq: number;
  state: unknown;
}

function fileOf(journal: string, reader: string): string {
  return `${journal}.checkpoint-${reader}`;
}

/** Differs if the state was damaged, or if the journal was replaced or cut and did not merely grow. */
function sealOf(journal: string, offset: number, seq: number, state: string): string {
  const length = Math.min(EDGE_BYTES, offset);
  return createHash('sha256')
    .update(readBytes(journal, 0, length))
    .update(readBytes(journal, offset - length, length))
    .update(`${seq} ${state}`)
    .digest('hex');
}

export async function readCheckpoint(journal: string, reader: string): Promise<Checkpoint | undefined> {
  const [first = '', state = ''] = (await readFile(fileOf(journal, reader), 'utf8').catch(() => '')).split(
    '\n',
  );
  const header = headerSchema.safeParse(parseJson(first)).data;
  if (!header || header.seal !== sealOf(journal, header.offset, header.seq, state)) return undefined;
  return { offset: header.offset, seq: header.seq, state: JSON.parse(state) };
}

export async function writeCheckpoint(
  journal: string,
  reader: string,
  checkpoint: Checkpoint,
): Promise<void> {
  // Two windows share this name; what they garble fails its seal and is ignored.
  const draft = `${fileOf(journal, reader)}.draft`;
  try {
    const { offset, seq } = checkpoint;
    const state = JSON.stringify(checkpoint.state);
    await writeFile(
      draft,
      `${JSON.stringify({ offset, seq, seal: sealOf(journal, offset, seq, state) })}\n${state}`,
    );
    await rename(draft, fileOf(journal, reader));
  } catch {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

/** Each update of Deputy leaves one behind. */
export async function removeOldCheckpoints(journal: string, before: number): Promise<void> {
  const files = (await readdir(dirname(journal)).catch(() => [])).map((name) => join(dirname(journal), name));
  for (const file of files.filter((each) => each.startsWith(`${journal}.checkpoint`))) {
    const found = await stat(file).catch(() => undefined);
    if (found && found.mtimeMs < before) await rm(file, { force: true });
  }
}
