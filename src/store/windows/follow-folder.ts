import { statSync, watch } from 'node:fs';
import type { FSWatcher } from 'node:fs';
import type { Subscription } from '../../contract/events';

const LOOK_MS = 1_000;

/**
 * Calls `look` with the name of a file that changed, and with none every second. So it also serves
 * a folder that does not exist yet, is deleted, or lies on a file system that tells of no change.
 */
export function followFolder(folder: string, look: (name?: string) => void): Subscription {
  let watched: { identity: string; watcher: FSWatcher } | undefined;
  const stop = (): void => {
    watched?.watcher.close();
    watched = undefined;
  };
  const aim = (): void => {
    try {
      const { ino, birthtimeMs } = statSync(folder);
      const identity = `${ino} ${birthtimeMs}`;
      if (watched?.identity === identity) return;
      stop();
      const watcher = watch(folder, { persistent: false }, (_, name) => name && look(name)).on('error', stop);
      watched = { identity, watcher };
    } catch {
      stop();
    }
  };
  const timer = setInterval(() => {
    aim();
    look();
  }, LOOK_MS).unref();
  aim();
  return {
    dispose() {
      clearInterval(timer);
      stop();
    },
  };
}
