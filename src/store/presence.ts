import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readFile, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import type { Server } from 'node:net';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { codeOf } from '../contract/errors';
import { parseJson } from './journal-lines';
import { storageError } from './storage-error';

const SILENT_HOST_MS = 90_000;
const cardSchema = z.object({ host: z.string(), socket: z.string() });

/** Linux's abstract sockets and Windows's pipes have no file that a cleaner of temporary folders could take. */
export function socketName(window: string, platform: NodeJS.Platform, temp: string): string {
  if (platform === 'win32') return `\\\\.\\pipe\\deputy-${window}`;
  return platform === 'linux' ? `\0deputy-${window}` : `${temp}/deputy-${window}`;
}

function answers(socket: string): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = connect(socket, () => {
      probe.destroy();
      resolve(true);
    });
    probe.on('error', (error) => resolve(!['ECONNREFUSED', 'ENOENT'].includes(codeOf(error) ?? '')));
  });
}

/**
 * Tells a live window from a dead one. The system closes a socket when its process dies and keeps it
 * open while the process is merely busy or asleep, which neither a process id nor a heartbeat can show.
 * A window on another host, such as a container, can be judged only by its heartbeat.
 */
export class Presence {
  readonly window = randomBytes(6).toString('hex');
  private server: Promise<Server> | undefined;

  constructor(private readonly folder: string) {}

  /** Call before this window's id is journalled. */
  async announce(): Promise<void> {
    this.server ??= this.listen();
    await this.server;
    const file = join(this.folder, this.window);
    const socket = socketName(this.window, process.platform, tmpdir());
    try {
      await mkdir(this.folder, { recursive: true });
      // Another host removes the card of a window that has been idle, so new work writes it again.
      await writeFile(file, JSON.stringify({ host: hostname(), socket }), { flag: 'wx' });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw storageError(error, file);
      await this.beat();
    }
  }

  async beat(): Promise<void> {
    const now = new Date();
    await utimes(join(this.folder, this.window), now, now).catch(() => undefined);
  }

  async isAlive(window: string): Promise<boolean> {
    if (window === this.window) return true;
    const file = join(this.folder, window);
    const card = cardSchema.safeParse(parseJson(await readFile(file, 'utf8').catch(() => ''))).data;
    if (card && card.host !== hostname()) return Date.now() - (await stat(file)).mtimeMs < SILENT_HOST_MS;
    return answers(card?.socket ?? socketName(window, process.platform, tmpdir()));
  }

  async forgetDead(): Promise<void> {
    for (const window of await readdir(this.folder).catch(() => [])) {
      if (await this.isAlive(window).catch(() => true)) continue;
      await rm(join(this.folder, window), { force: true });
      if (process.platform === 'darwin') await rm(socketName(window, 'darwin', tmpdir()), { force: true });
    }
  }

  async dispose(): Promise<void> {
    const server = await this.server?.catch(() => undefined);
    if (!server) return;
    await once(server.close(), 'close');
    await rm(join(this.folder, this.window), { force: true });
  }

  private async listen(): Promise<Server> {
    const server = createServer((visitor) => visitor.destroy()).unref();
    await once(server.listen(socketName(this.window, process.platform, tmpdir())), 'listening');
    return server;
  }
}
