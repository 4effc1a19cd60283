import { once } from 'node:events';
import { open, readFile, readlink, stat } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import type { Server } from 'node:net';
import { hostname } from 'node:os';
import { basename, dirname } from 'node:path';
import { codeOf } from '../../contract/errors';

// The system closes a socket when its process dies, and keeps it open while the process is merely busy
// or asleep. Neither a process id nor a heartbeat can show that.

export interface Beacon {
  close(): Promise<void>;
}

/** Two processes reach each other's sockets by name if `net` is equal, and by file if `disk` is. */
export interface Vantage {
  net: string;
  disk?: string;
}

export async function vantageOn(folder: string): Promise<Vantage> {
  if (process.platform !== 'linux') return { net: `${process.platform} ${hostname()}` };
  try {
    const boot = (await readFile('/proc/sys/kernel/random/boot_id', 'utf8')).trim();
    return {
      net: `${boot} ${await readlink('/proc/self/ns/net')}`,
      disk: `${boot} ${(await stat(folder)).dev}`,
    };
  } catch {
    return { net: `unknown ${Math.random()}` };
  }
}

/** Linux's abstract sockets and Windows's pipes have no file that a cleaner of temporary folders could take. */
export function socketName(window: string, platform: NodeJS.Platform, temp: string): string {
  if (platform === 'win32') return `\\\\.\\pipe\\deputy-${window}`;
  return platform === 'linux' ? `\0deputy-${window}` : `${temp}/deputy-${window}`;
}

export async function listenByName(socket: string): Promise<Beacon> {
  const server: Server = createServer((visitor) => visitor.destroy()).unref();
  await once(server.listen(socket), 'listening');
  return { close: async () => void (await once(server.close(), 'close')) };
}

/** Gives nothing when it cannot tell, as in a sandbox that forbids sockets. */
export function answersByName(socket: string): Promise<boolean | undefined> {
  return new Promise((resolve) => {
    const probe = connect(socket, () => {
      probe.destroy();
      resolve(true);
    });
    // EAGAIN is a full queue, which a stopped process has.
    const meanings: Record<string, boolean> = { ECONNREFUSED: false, ENOENT: false, EAGAIN: true };
    probe.on('error', (error) => resolve(meanings[codeOf(error) ?? '']));
  });
}

/** A socket's path may have only 107 bytes, so it is spelled through an open folder. Linux only. */
async function shortPathTo(file: string): Promise<Beacon & { path: string }> {
  const folder = await open(dirname(file), 'r');
  return { path: `/proc/self/fd/${folder.fd}/${basename(file)}`, close: () => folder.close() };
}

/** A socket with a file is reached from every network namespace. */
export async function listenByFile(file: string): Promise<Beacon> {
  const short = await shortPathTo(file);
  try {
    const beacon = await listenByName(short.path);
    return { close: () => beacon.close().finally(short.close) };
  } catch (error) {
    await short.close();
    throw error;
  }
}

export async function answersByFile(file: string): Promise<boolean | undefined> {
  const found = await stat(file).catch(() => undefined);
  const short = found?.isSocket() ? await shortPathTo(file).catch(() => undefined) : undefined;
  return short && answersByName(short.path).finally(short.close);
}
