import { expect, test } from 'vitest';
import { retryWhileHeld } from '../../src/git/core/held-files';

function refusing(...codes: string[]): () => Promise<string> {
  return async () => {
    const code = codes.shift();
    if (code) throw Object.assign(new Error(code), { code });
    return 'renamed';
  };
}

test('a file that another program holds is tried again on Windows, and no other failure is', async () => {
  expect(await retryWhileHeld(refusing('EPERM', 'EBUSY', 'EACCES'), 'win32')).toBe('renamed');
  await expect(retryWhileHeld(refusing('ENOSPC'), 'win32')).rejects.toThrow('ENOSPC');
  await expect(retryWhileHeld(refusing('EPERM'), 'linux')).rejects.toThrow('EPERM');
});
