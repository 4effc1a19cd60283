import { mkdir, readFile, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname, tmpdir, uptime } from 'node:os';
import { join } from 'node:path';
import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { codeOf } from '../../contract/errors';
import { parseJson } from '../journal-lines';
import { storageError } from '../storage-error';
import { answersByFile, answersByName, listenByFile, listenByName, socketName, vantageOn } from './beacon';
import type { Beacon } from './beacon';

const BEAT_MS = 3_000;
const FEW_BEATS_MS = 10_000;
const SILENT_MS = 90_000;
const FORGOTTEN_MS = 86_400_000;
const LEASE = /^\w+-(?<window>\w+)-\w+$/;

/** The first release wrote only `host` and `socket`. */
const cardSchema = z.object({
  host: z.string(),
  socket: z.string(),
  reach: z.object({ net: z.string().optional(), disk: z.string().optional() }).optional(),
});
type Card = z.infer<typeof cardSchema> & { beatAt: number };

/** Holds what windows tell each other. Each file's name begins with a window's id and a dot. */
export function liveFolder(stateDir: string): string {
  return join(stateDir, 'live');
}

/** Tells a live window from a dead one: by its socket where that can be reached, or else by its heartbeat. */
export class Presence {
  private readonly cards: string;
  private readonly live: string;
  private card: Promise<string> | undefined;
  private readonly beacons: Beacon[] = [];
  private heart: NodeJS.Timeout | undefined;
  private readonly seen = new Map<string, Card>();
  private readonly silentSince = new Map<string, number>();

  constructor(
    private readonly stateDir: string,
    readonly window: string,
  ) {
    this.cards = join(stateDir, 'windows');
    this.live = liveFolder(stateDir);
  }

  /** Call before this window's id is written anywhere. */
  async announce(): Promise<void> {
    try {
      await Promise.all([this.cards, this.live].map((folder) => mkdir(folder, { recursive: true })));
      await this.beat();
    } catch (error) {
      throw storageError(error, this.cards);
    }
  }

  /** An owner's name for something that this window borrows. The first release reads the same spelling. */
  newLease(purpose: 'verify'): string {
    return `${purpose}-${this.window}-${randomBytes(6).toString('hex')}`;
  }

  /** A lease that is spelled otherwise is a later Deputy's, and is left to it. */
  async isAbandoned(lease: string): Promise<boolean> {
    const window = LEASE.exec(lease)?.groups?.window;
    return window !== undefined && !(await this.isAlive(window));
  }

  /** False only when its work may be taken from it. */
  async isAlive(window: string): Promise<boolean> {
    const sign = await this.signOf(window);
    if (sign !== 'silent') {
      this.silentSince.delete(window);
      return sign === 'alive';
    }
    // After a laptop's sleep, or by a wrong clock, a live window looks silent until its next beat.
    const since = this.silentSince.get(window) ?? performance.now();
    this.silentSince.set(window, since);
    return performance.now() - since < FEW_BEATS_MS;
  }

  /** Whether what it has published still counts. */
  async isHeard(window: string): Promise<boolean> {
    return (await this.signOf(window)) === 'alive';
  }

  async forgetDead(): Promise<void> {
    const names = await Promise.all([this.cards, this.live].map((folder) => readdir(folder).catch(() => [])));
    for (const window of new Set(names.flat().map((name) => name.replace(/\..*/s, '')))) {
      const sign = await this.signOf(window);
      const longSilent =
        sign === 'silent' && Date.now() - (this.seen.get(window)?.beatAt ?? 0) > FORGOTTEN_MS;
      if (window && (sign === 'dead' || longSilent)) await this.forget(window);
    }
  }

  async dispose(): Promise<void> {
    if (!(await this.card)) return;
    clearInterval(this.heart);
    await Promise.all(this.beacons.splice(0).map((beacon) => beacon.close()));
    await this.forget(this.window);
  }

  private async signOf(window: string): Promise<'alive' | 'dead' | 'silent'> {
    if (window === this.window) return 'alive';
    const [card, here] = await Promise.all([this.cardOf(window), vantageOn(this.stateDir)]);
    const byName = await answersByName(socketName(window, process.platform, tmpdir()));
    if (byName) return 'alive';
    const byFile = await answersByFile(this.socketFile(window));
    if (byFile) return 'alive';
    if (!card) return 'dead';

    const { host, reach, beatAt, socket } = card;
    // On macOS the name holds a temporary folder, which can differ between processes.
    if (process.platform === 'darwin' && host === hostname() && (await answersByName(socket))) return 'alive';
    if (byName === false && reach?.net === here.net) return 'dead';
    if (byFile === false && reach?.disk && reach.disk === here.disk) return 'dead';
    const silence = Date.now() - beatAt;
    if (host === hostname()) {
      const rebooted = silence > uptime() * 1000 + FEW_BEATS_MS;
      // The first release's card does not say which network namespace its socket is in.
      if (rebooted || (!reach && byName === false && silence > FEW_BEATS_MS)) return 'dead';
    }
    return silence < SILENT_MS ? 'alive' : 'silent';
  }

  /** A card that was seen earlier stands in for one that was deleted under a live window. */
  private async cardOf(window: string): Promise<Card | undefined> {
    const file = join(this.cards, window);
    const read = await Promise.all([readFile(file, 'utf8'), stat(file)]).catch(() => undefined);
    const card = read && cardSchema.safeParse(parseJson(read[0])).data;
    if (card) this.seen.set(window, { ...card, beatAt: read[1].mtimeMs });
    return this.seen.get(window);
  }

  private async beat(): Promise<void> {
    const card = await (this.card ??= this.listen());
    const file = join(this.cards, this.window);
    const now = new Date();
    await utimes(file, now, now).catch(async (error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
      await writeFile(file, card);
    });
  }

  /** A sandbox may forbid sockets, and some file systems hold none. The card says which this window has. */
  private async listen(): Promise<string> {
    const socket = socketName(this.window, process.platform, tmpdir());
    const { net, disk } = await vantageOn(this.stateDir);
    const named = await listenByName(socket).catch(() => undefined);
    const filed = disk ? await listenByFile(this.socketFile(this.window)).catch(() => undefined) : undefined;
    this.beacons.push(...[named, filed].filter((beacon) => beacon !== undefined));
    this.heart = setInterval(() => void this.beat().catch(() => undefined), BEAT_MS).unref();
    return JSON.stringify({ host: hostname(), socket, reach: { net: named && net, disk: filed && disk } });
  }

  private socketFile(window: string): string {
    return join(this.live, `${window}.socket`);
  }

  private async forget(window: string): Promise<void> {
    const own = (await readdir(this.live).catch(() => [])).filter((name) => name.startsWith(`${window}.`));
    const files = [join(this.cards, window), ...own.map((name) => join(this.live, name))];
    if (process.platform === 'darwin') files.push(socketName(window, 'darwin', tmpdir()));
    await Promise.all(files.map((file) => rm(file, { force: true })));
  }
}
