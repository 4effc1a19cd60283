import { stat } from 'node:fs/promises';

/** By absolute path. */
export type Stamps = Map<string, string>;

/** Changes when a file is written or replaced, and when a folder gains or loses an entry. */
export function stampOf(absolute: string): Promise<string> {
  return stat(absolute).then(
    ({ ino, size, mtimeMs, ctimeMs }) => `${ino} ${size} ${mtimeMs} ${ctimeMs}`,
    () => 'absent',
  );
}

export async function stampsHold(stamps: Stamps): Promise<boolean> {
  const same = await Promise.all([...stamps].map(async ([path, stamp]) => (await stampOf(path)) === stamp));
  return same.every(Boolean);
}
