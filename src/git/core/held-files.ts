import { setTimeout } from 'node:timers/promises';
import { codeOf } from '../../contract/errors';

const WAITS_MILLISECONDS = [20, 50, 100, 200, 400, 800, 1_600];

/** Windows refuses to replace or delete a file while a virus scanner or an indexer has it open. */
export async function retryWhileHeld<Value>(
  work: () => Promise<Value>,
  platform: NodeJS.Platform = process.platform,
): Promise<Value> {
  for (const wait of platform === 'win32' ? WAITS_MILLISECONDS : []) {
    try {
      return await work();
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '')) throw error;
      await setTimeout(wait);
    }
  }
  return work();
}
