import { readFile, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseJson } from '../journal-lines';
import { liveFolder } from './presence';
import type { Presence } from './presence';

const SUFFIX = '.json';

/** One file for each window, with what is true only while it lives. */
export class Bulletins {
  private readonly folder: string;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(
    stateDir: string,
    private readonly presence: Presence,
  ) {
    this.folder = liveFolder(stateDir);
  }

  /** Replaces this window's, or with nothing, takes it down. */
  publish(bulletin: object | undefined): Promise<void> {
    const file = join(this.folder, this.presence.window + SUFFIX);
    const written = this.writing.then(async () => {
      if (!bulletin) return rm(file, { force: true });
      await this.presence.announce();
      await writeFile(`${file}.draft`, JSON.stringify(bulletin));
      await rename(`${file}.draft`, file);
    });
    this.writing = written.catch(() => undefined);
    return written;
  }

  /** Those of the other live windows, by window. */
  async read(): Promise<Map<string, unknown>> {
    const found = new Map<string, unknown>();
    for (const name of await readdir(this.folder).catch(() => [])) {
      const window = name.slice(0, -SUFFIX.length);
      if (!name.endsWith(SUFFIX) || window === this.presence.window) continue;
      if (!(await this.presence.isHeard(window))) continue;
      found.set(window, parseJson(await readFile(join(this.folder, name), 'utf8').catch(() => '')));
    }
    return found;
  }
}
