import { writeFile } from 'node:fs/promises';
import { getPriority, setPriority } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { codeOf } from '../contract/errors';
import type { Lane } from './job';

const NICENESS: Record<Lane, number> = {
  // A third of the usual share of a busy core. Any less, and the user's own build could time a check out.
  prompt: 5,
  // A tenth. With a third, copies on every core drew the editor's garbage collections out.
  bulk: 10,
};

/** Puts this process, and all that it starts, behind the editor when cores are short. */
export async function giveWay(lane: Lane): Promise<void> {
  const niceness = Math.max(NICENESS[lane], getPriority());
  setPriority(niceness);
  // Where Linux shares the cores between sessions, only the session's own niceness counts.
  for (;;) {
    try {
      return await writeFile('/proc/self/autogroup', `${niceness}`, { flag: 'r+' });
    } catch (error) {
      // The whole machine may make only one such change in a tenth of a second.
      if (codeOf(error) !== 'EAGAIN') throw error;
      await setTimeout(100);
    }
  }
}
