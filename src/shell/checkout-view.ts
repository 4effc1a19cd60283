import { mkdir, readdir, stat, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { isInside } from './environment';

/** The user's checkout, which a command must not mistake for the files that it was given. */
export interface CoveredCheckout {
  path: string;
  /** The worktree whose files stand in for it. */
  shownInstead: string;
  /** Folders inside it that stay as they are. */
  kept: string[];
}

/** A checkout that holds the home folder or the worktree also holds the programs that a command runs. */
export function canCover(checkout: string, worktree: string): boolean {
  return !isInside(checkout, homedir()) && !isInside(checkout, worktree);
}

/** Installed packages stay within reach. Their links back into the project lead to the worktree like any other. */
export async function coverCheckout(
  path: string,
  worktree: string,
  needed: string[],
): Promise<CoveredCheckout> {
  const folders = (await readdir(path, { withFileTypes: true })).filter((entry) => entry.isDirectory());
  const packages = await Promise.all(
    folders.map(async ({ name }) => {
      const isVirtualEnvironment = await stat(join(path, name, 'pyvenv.cfg')).then(Boolean, () => false);
      return name === 'node_modules' || isVirtualEnvironment ? [join(path, name)] : [];
    }),
  );
  const kept = [...needed.filter((folder) => folder !== path && isInside(path, folder)), ...packages.flat()];
  return { path, shownInstead: worktree, kept };
}

/** Fills a folder to be mounted over the checkout: a link for each entry of the worktree, and room for what is kept. */
export async function buildView(view: string, { path, shownInstead, kept }: CoveredCheckout): Promise<void> {
  const mountPoints = kept.map((folder) => relative(path, folder));
  await Promise.all(['', ...mountPoints].map((name) => mkdir(join(view, name), { recursive: true })));
  const taken = new Set(mountPoints.map((name) => name.split(sep)[0]));
  const names = (await readdir(shownInstead)).filter((name) => !taken.has(name));
  await Promise.all(names.map((name) => symlink(join(shownInstead, name), join(view, name))));
}
