import { randomBytes } from 'node:crypto';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { readFile, readdir, rename, rm, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as z from 'zod';
import { DeputyError, messageOf } from '../../contract/errors';
import { parseJson } from '../journal-lines';
import { storageError } from '../storage-error';
import { isGenuine, seal, sealedSchema } from './seal';

const PATIENCE_MS = 10_000;
const POLL_MS = 25;

const letterSchema = z.object({ id: z.string(), to: z.string(), body: z.unknown() });
const replySchema = z.object({ refusal: z.string().optional() });

/** Carries what the user says in one process to another. A letter counts once, for one window, and only if sealed. */
export class Postbox {
  private readonly taken = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly window: string,
  ) {}

  /** The letter is in place when this returns. The promise gives the other window's refusal, if there is one. */
  send(to: string, body: object): Promise<void> {
    const id = randomBytes(8).toString('hex');
    const path = join(this.folder, `${to}.${id}`);
    try {
      writeFileSync(`${path}.draft`, JSON.stringify(seal({ id, to, body })));
      renameSync(`${path}.draft`, `${path}.letter`);
    } catch (error) {
      throw storageError(error, this.folder);
    }
    return this.awaitReply(path);
  }

  async receive(act: (body: unknown) => void | Promise<void>): Promise<void> {
    for (const name of await readdir(this.folder).catch(() => [])) {
      if (!name.startsWith(`${this.window}.`) || !name.endsWith('.letter')) continue;
      const path = join(this.folder, name.slice(0, -'.letter'.length));
      const text = await readFile(`${path}.letter`, 'utf8').catch(() => '');
      if (!(await take(`${path}.letter`))) continue;
      const refusal = await this.open(text, act).then(() => undefined, messageOf);
      await writeFile(`${path}.draft`, JSON.stringify({ refusal }));
      await rename(`${path}.draft`, `${path}.reply`);
    }
  }

  private async open(text: string, act: (body: unknown) => void | Promise<void>): Promise<void> {
    const sealed = sealedSchema.safeParse(parseJson(text)).data;
    const letter =
      sealed && isGenuine(sealed) ? letterSchema.safeParse(parseJson(sealed.text)).data : undefined;
    if (letter?.to !== this.window || this.taken.has(letter.id)) {
      throw new Error('The window that runs it has another DEPUTY_HOME or user. Do this in that window.');
    }
    this.taken.add(letter.id);
    await act(letter.body);
  }

  private async awaitReply(path: string): Promise<void> {
    for (let waited = 0; !existsSync(`${path}.reply`); waited += POLL_MS) {
      if (waited >= PATIENCE_MS) {
        // A window that closes clears its replies away, so a letter that is gone has been read.
        if (!(await take(`${path}.letter`))) return;
        throw new DeputyError('in-use', 'The window that runs it did not respond. Try again.');
      }
      await setTimeout(POLL_MS);
    }
    const reply = replySchema.safeParse(parseJson(await readFile(`${path}.reply`, 'utf8').catch(() => '')));
    await rm(`${path}.reply`, { force: true });
    if (reply.data?.refusal) throw new DeputyError('invalid-request', reply.data.refusal);
  }
}

/** Of a reader and a sender who gives up, only one succeeds. */
function take(letter: string): Promise<boolean> {
  return unlink(letter).then(
    () => true,
    () => false,
  );
}
