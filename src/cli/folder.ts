import { realpath } from 'node:fs/promises';
import { isAbsolute, posix, relative, sep } from 'node:path';
import { DeputyError } from '../contract/errors';
import { findCheckout } from '../git/core/locate';
import type { Checkout } from '../git/core/locate';
import type { GlobalOptions } from './answer';

/** The repository's root by default, since that is the folder which an editor usually has open. */
export async function workspaceFolder({
  folder,
}: GlobalOptions): Promise<{ folder: string; checkout: Checkout }> {
  const start = await realpath(folder ?? '.').catch(() => {
    throw new DeputyError('no-repository', `The folder ${folder} does not exist.`);
  });
  const checkout = await findCheckout(start);
  if (!checkout) throw new DeputyError('no-repository', `${start} is not in a git repository. Run git init.`);
  return { folder: folder === undefined ? checkout.root : start, checkout };
}

/** A path or a pattern as typed in the current directory, made relative to the workspace folder. */
export function inFolder(folder: string, typed: string): string {
  if (isAbsolute(typed)) return relative(folder, typed).replaceAll(sep, '/') || '.';
  const here = relative(folder, process.cwd()).replaceAll(sep, '/');
  return here === '' || here.startsWith('..') || isAbsolute(here) ? typed : posix.join(here, typed);
}
