import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import type { Environment } from './environment';

/** Below the ports that systems hand out by themselves. */
const LOWEST_PORT = 20_000;
const RANGE_SIZE = 20;
const RANGES = 600;
const TRIES = 50;

/**
 * Lends a command ports that no other command of Deputy's has, in any process. A range is held by listening on the
 * port before it, which the system frees even after a crash. A worktree gets the same range whenever that is free.
 */
export async function withPortRange<Value>(
  worktree: string,
  work: (variables: Environment) => Promise<Value>,
): Promise<Value> {
  const preferred = createHash('sha256').update(worktree).digest().readUInt32BE();
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const port = LOWEST_PORT + ((preferred + attempt) % RANGES) * RANGE_SIZE;
    const holder = createServer((visitor) => visitor.destroy()).listen(port, '127.0.0.1');
    if (!(await once(holder, 'listening').catch(() => false))) continue;
    try {
      return await work({ DEPUTY_PORT_FIRST: `${port + 1}`, DEPUTY_PORT_LAST: `${port + RANGE_SIZE - 1}` });
    } finally {
      holder.close();
    }
  }
  // This process may not listen at all, as inside another sandbox. Most commands need no port.
  return work({});
}
