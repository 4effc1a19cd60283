import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import PQueue from 'p-queue';
import { messageOf } from '../../../contract/errors';
import { findStateDir } from '../../../git/core/locate';
import { Bulletins } from '../../../store/windows/bulletins';
import { Presence } from '../../../store/windows/presence';
import { journalFile } from '../../state/ledger';
import { newId } from '../../state/names';
import type { Services } from '../services';

/** While files are unsaved, a repository may get its first journal, or lose its state folder. */
const AGAIN_MS = 1_000;

interface Outlet {
  presence: Presence;
  bulletins: Bulletins;
}

/** Tells other processes which files this editor has not saved, in each repository where Deputy has been used. */
export class UnsavedFiles {
  readonly editor = newId();
  private readonly outlets = new Map<string, Outlet>();
  private readonly queue = new PQueue({ concurrency: 1 });
  private timer: NodeJS.Timeout | undefined;
  private disposed = false;

  constructor(private readonly services: Pick<Services, 'unsavedFiles' | 'log'>) {}

  changed(): void {
    if (this.queue.size > 0 || this.disposed) return;
    this.queue.add(() => this.publish()).catch((error: unknown) => this.services.log(messageOf(error)));
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await this.queue.onIdle();
    clearTimeout(this.timer);
    await Promise.all([...this.outlets.values()].map(({ presence }) => presence.dispose()));
  }

  private async publish(): Promise<void> {
    const files = this.services.unsavedFiles();
    clearTimeout(this.timer);
    if (files.length > 0) this.timer = setTimeout(() => this.changed(), AGAIN_MS).unref();

    const byStateDir = new Map<string, string[]>([...this.outlets.keys()].map((stateDir) => [stateDir, []]));
    for (const file of files) {
      const real = await realpath(file).catch(() => file);
      const stateDir = await findStateDir(dirname(real));
      if (!stateDir || !existsSync(journalFile(stateDir))) continue;
      const path = relative(stateDir, real).replaceAll('\\', '/');
      byStateDir.set(stateDir, [...(byStateDir.get(stateDir) ?? []), path]);
    }
    for (const [stateDir, unsaved] of byStateDir) {
      const { bulletins } = this.outletIn(stateDir);
      await bulletins.publish(unsaved.length > 0 ? { unsaved } : undefined);
    }
  }

  private outletIn(stateDir: string): Outlet {
    const presence = new Presence(stateDir, this.editor);
    const outlet = this.outlets.get(stateDir) ?? { presence, bulletins: new Bulletins(stateDir, presence) };
    this.outlets.set(stateDir, outlet);
    return outlet;
  }
}
