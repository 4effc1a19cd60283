import { setImmediate } from 'node:timers/promises';

let last: Promise<void> = Promise.resolve();

/**
 * Resolves in a turn of the event loop that no other caller shares. Starting a task, a process or a request
 * takes some milliseconds, and children that waited for one thing would all do so at the same moment.
 */
export function ownTurn(): Promise<void> {
  return (last = last.then(() => setImmediate()));
}
