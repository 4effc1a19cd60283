import { writeFile } from 'node:fs/promises';
import { getPriority, setPriority } from 'node:os';

/** A third of the usual share of a busy core. Any less, and the user's own build could time a check out. */
const NICENESS = 5;

/** Puts this process, and all that it starts, behind the editor when cores are short. */
export async function giveWay(): Promise<void> {
  const niceness = Math.max(NICENESS, getPriority());
  setPriority(niceness);
  // Where Linux shares the cores between sessions, only the session's own niceness counts.
  await writeFile('/proc/self/autogroup', `${niceness}`, { flag: 'r+' });
}
