import { lstat, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, win32 } from 'node:path';
import { codeOf, messageOf } from '../../contract/errors';
import { pathWithin } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import type { Content } from './agent-file';

export type Checkout = Pick<Repository, 'root' | 'folder' | 'commonDir'>;

/** Where a path leads, though its end may not exist yet. Undefined for a link that leads nowhere. */
async function destination(absolute: string): Promise<string | undefined> {
  const real = await realpath(absolute).catch(() => undefined);
  if (real !== undefined) return real;
  if (dirname(absolute) === absolute || (await lstat(absolute).then(Boolean, () => false))) return undefined;
  const parent = await destination(dirname(absolute));
  return parent && join(parent, basename(absolute));
}

/** The real place of a path from a repository's file, or undefined if it is outside the working tree. */
export async function confine(
  { root, folder, commonDir }: Checkout,
  path: string,
): Promise<string | undefined> {
  if (win32.isAbsolute(path) || /^~[\\/]|^[a-z]:|\0/i.test(path) || path.length > 4_096) return undefined;
  const real = await destination(resolve(folder, path.replaceAll('\\', '/')));
  const isInside = real !== undefined && pathWithin(root, real) !== undefined;
  return isInside && pathWithin(commonDir, real) === undefined ? real : undefined;
}

/** Undefined when there is no such file. */
export async function readContent(absolute: string, mostBytes: number): Promise<Content | undefined> {
  try {
    const stats = await stat(absolute);
    if (!stats.isFile()) return undefined;
    if (stats.size > mostBytes) return { refusal: `The file is larger than ${mostBytes / 1024} KB` };
    return { text: new TextDecoder().decode(await readFile(absolute)) };
  } catch (error) {
    return ['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '') ? undefined : { refusal: messageOf(error) };
  }
}
