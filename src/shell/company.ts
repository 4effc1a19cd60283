import { randomInt, randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Presence } from '../store/windows/presence';

const POLL_MILLISECONDS = 100;

export interface Turn {
  /** Waits for all other commands to end, and holds new ones back. */
  alone?: boolean;
  signal: AbortSignal;
  onWait?: () => void;
}

/**
 * Keeps track of the commands that share this machine's ports, in every process on the repository.
 *
 * Each has a ticket: an empty file named `WINDOW.ID.shared` or `WINDOW.ID.alone`. It writes its own before it looks for
 * others, so of two that start together at least one sees the other. It marks each that it sees by lengthening it.
 */
export class Company {
  constructor(
    private readonly folder: string,
    private readonly presence: Pick<Presence, 'window' | 'announce' | 'isAlive'>,
  ) {}

  async join<Value>(turn: Turn, work: () => Promise<Value>): Promise<{ value: Value; hadCompany: boolean }> {
    const ticket = `${this.presence.window}.${randomUUID()}.${turn.alone ? 'alone' : 'shared'}`;
    const file = join(this.folder, ticket);
    await this.presence.announce();
    try {
      const others = await this.enter(ticket, turn);
      await Promise.all(others.map((other) => truncate(join(this.folder, other), 1).catch(() => undefined)));
      const value = await work();
      const wasMet = await stat(file).then(
        ({ size }) => size > 0,
        () => true,
      );
      return { value, hadCompany: !turn.alone && (others.length > 0 || wasMet) };
    } finally {
      await rm(file, { force: true });
    }
  }

  /** Returns the tickets of those that it will run beside. */
  private async enter(ticket: string, { alone, signal, onWait }: Turn): Promise<string[]> {
    const file = join(this.folder, ticket);
    for (let waits = 0; ; waits++) {
      await mkdir(this.folder, { recursive: true });
      await writeFile(file, '');
      const others = await this.liveTicketsBesides(ticket);
      const mustYield = others.some((other) => other.endsWith('.alone'));
      if (!mustYield && (!alone || others.length === 0)) return others;
      if (mustYield) await rm(file, { force: true });
      if (waits === 0) onWait?.();
      // Two that want to be alone both yield, and must not come back in step.
      await setTimeout(randomInt(POLL_MILLISECONDS, 2 * POLL_MILLISECONDS), undefined, { signal });
    }
  }

  private async liveTicketsBesides(own: string): Promise<string[]> {
    const live: string[] = [];
    for (const ticket of await readdir(this.folder)) {
      const window = /^([\w-]+)\.[\w-]+\.(alone|shared)$/.exec(ticket)?.[1];
      if (!window || ticket === own) continue;
      if (await this.presence.isAlive(window)) live.push(ticket);
      else await rm(join(this.folder, ticket), { force: true });
    }
    return live;
  }
}
