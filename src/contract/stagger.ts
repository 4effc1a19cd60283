import { setImmediate } from 'node:timers/promises';

let last: Promise<void> = Promise.resolve();

/**
 * Resolves in a turn of the event loop that no other caller shares. Starting a process or sending a request
 * blocks the editor for some milliseconds, and many children do those at the same moment.
 */
export function ownTurn(): Promise<void> {
  return (last = last.then(() => setImmediate()));
}
