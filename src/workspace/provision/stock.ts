import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, utimes, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import PQueue from 'p-queue';
import * as z from 'zod';
import { LIMITS } from '../../contract/limits';
import type { RepoPath } from '../../git/core/ids';
import { removeTree } from '../../git/pool/removal';
import { bytesBelow } from '../../git/pool/walks';
import type { Worktree } from '../../git/pool/worktree';
import { ifAbsent, statIfPresent } from '../../git/pool/worktree-disk';
import { runProgram } from '../../shell/program';
import { linkDownloads, setDownloadsApart } from './npm-downloads';
import { storedPath } from './record';
import { mentionsOf, relocate } from './relocation';

const KEPT = 2;
const KEPT_MILLISECONDS = LIMITS.idleWorktreeDays * 24 * 3_600_000;
/** A batch that has been half made for this long belongs to a process that died. */
const ABANDONED_MILLISECONDS = 3_600_000;
const LABEL = 'batch.json';

const batchSchema = z.object({
  /** Where it was made. */
  slot: z.string(),
  notes: z.array(z.string()),
  /** Absent if it works only there. */
  contents: z
    .object({
      outputs: z.array(storedPath),
      mentions: z.array(z.string()),
    })
    .optional(),
});
export type Batch = z.infer<typeof batchSchema>;

/** With no more than one to a core, the first child runs its command while the last still waits for its files. */
const copies = new PQueue({ concurrency: availableParallelism() });

/** Clones files where the file system can, and never links them. Node's own `cp` takes fifteen times as long. */
async function copy(from: string, to: string, signal?: AbortSignal): Promise<void> {
  const flags = process.platform === 'darwin' ? ['-cpR'] : ['-a', '--reflink=auto'];
  let copying: Promise<unknown> | undefined;
  const start = (): Promise<unknown> =>
    (copying = runProgram({ file: 'cp', args: [...flags, from, to] }, signal));
  // The queue gives up at the signal, while a copy that has begun may still be writing.
  await copies.add(start, { signal }).finally(() => copying);
}

/** What set-up made of the user's own files, a batch for each key. No command can write here. */
export class Stock {
  constructor(private readonly folder: string) {}

  async find(key: string): Promise<Batch | undefined> {
    const text = await readFile(join(this.folder, key, LABEL), 'utf8').catch(ifAbsent);
    return text === undefined ? undefined : batchSchema.parse(JSON.parse(text));
  }

  /** With no `outputs`, it records only that each worktree needs its own set-up. */
  async add(key: string, worktree: Worktree, notes: string[], outputs?: RepoPath[]): Promise<void> {
    const { slot, root, cacheDir } = worktree;
    const made = join(this.folder, `${randomUUID()}.new`);
    const files = join(made, 'files');
    await mkdir(files, { recursive: true, mode: 0o700 });
    try {
      const sources = outputs ? [cacheDir, ...outputs.map((path) => join(root, path))] : [];
      for (const [index, source] of sources.entries()) await copy(source, join(files, `${index}`));
      const mentions = outputs && (await mentionsOf(slot, files));
      if (mentions) await setDownloadsApart(join(files, '0'), made);
      else await removeTree(files);
      const batch: Batch = { slot, notes, contents: outputs && mentions && { outputs, mentions } };
      await writeFile(join(made, LABEL), JSON.stringify(batch));
      // Another process may have come first, with a batch as good as this one.
      await rename(made, join(this.folder, key)).catch(() => undefined);
    } finally {
      await removeTree(made);
    }
  }

  /** Copies a batch into a new folder: the cache as `0`, and the outputs from `1` on, all fitted to the worktree. */
  async copyOut(
    key: string,
    batch: Batch,
    to: string,
    { slot }: Worktree,
    signal: AbortSignal,
  ): Promise<void> {
    const now = new Date();
    await utimes(join(this.folder, key), now, now);
    await copy(join(this.folder, key, 'files'), to, signal);
    await linkDownloads(join(this.folder, key), join(to, '0'), signal);
    const whole = (await this.find(key))?.slot === batch.slot;
    if (!whole || dirname(dirname(slot)) !== dirname(this.folder)) throw new Error('The batch does not fit.');
    await relocate(to, batch.contents?.mentions ?? [], batch.slot, slot);
  }

  async sweep({ all = false } = {}): Promise<void> {
    const names = (await readdir(this.folder).catch(ifAbsent)) ?? [];
    const ageOf = async (name: string): Promise<{ name: string; age: number }> => ({
      name,
      age: Date.now() - ((await statIfPresent(join(this.folder, name)))?.mtimeMs ?? 0),
    });
    const aged = (await Promise.all(names.map(ageOf))).sort((a, b) => a.age - b.age);
    const batches = aged.filter(({ name }) => !name.includes('.'));
    const surplus = [
      ...batches.filter(({ age }, rank) => all || rank >= KEPT || age > KEPT_MILLISECONDS),
      ...aged.filter(({ name, age }) => name.includes('.') && (all || age > ABANDONED_MILLISECONDS)),
    ];
    for (const { name } of surplus) {
      // Renamed first, so that nobody copies half of it.
      const doomed = join(this.folder, `${randomUUID()}.old`);
      await rename(join(this.folder, name), doomed).catch(ifAbsent);
      await removeTree(doomed);
    }
  }

  diskUse(): Promise<number> {
    return bytesBelow(this.folder);
  }
}
