import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { codeOf } from '../../contract/errors';
import { deputyHome } from '../home';

export const sealedSchema = z.object({ text: z.string(), seal: z.string() });

/** Text that only a process with the user's key can have written, though anyone may write where it is kept. */
export type Sealed = z.infer<typeof sealedSchema>;

/** The sandbox hides this folder. */
export function keysFolder(): string {
  return join(deputyHome(), 'keys');
}

function keyFile(): string {
  return join(keysFolder(), 'windows');
}

/** A link never replaces a file, so processes that begin together agree on one key. */
function createKey(): void {
  const draft = `${keyFile()}.${randomBytes(6).toString('hex')}`;
  mkdirSync(keysFolder(), { recursive: true, mode: 0o700 });
  writeFileSync(draft, randomBytes(32), { mode: 0o600, flush: true });
  try {
    linkSync(draft, keyFile());
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
}

function sealOf(text: string): Buffer {
  const key = readFileSync(keyFile());
  if (key.length < 32) throw new Error(`${keyFile()} is damaged. Delete it.`);
  return createHmac('sha256', key).update(text).digest();
}

export function seal(value: object): Sealed {
  if (!existsSync(keyFile())) createKey();
  const text = JSON.stringify(value);
  return { text, seal: sealOf(text).toString('hex') };
}

export function isGenuine({ text, seal }: Sealed): boolean {
  try {
    return timingSafeEqual(sealOf(text), Buffer.from(seal, 'hex'));
  } catch {
    // There is no key here, or the seal has the wrong length.
    return false;
  }
}
