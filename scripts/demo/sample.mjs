import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { projectRoot } from '../../esbuild.mjs';

/** Copies the sample project into `parent` as a git repository of its own, and returns its path. */
export async function copySample(parent) {
  const cwd = join(parent, 'corner-shop');
  await cp(join(projectRoot, 'scripts', 'demo', 'corner-shop'), cwd, { recursive: true });
  const git = (...args) => execa('git', args, { cwd });
  await git('init', '--quiet', '--initial-branch=main');
  // Set in the copy alone, so that "Merge and Commit" works where git has never been configured.
  await git('config', 'user.name', 'Deputy demo');
  await git('config', 'user.email', 'demo@example.invalid');
  await git('config', 'commit.gpgsign', 'false');
  await git('add', '--all');
  await git('commit', '--quiet', '--no-verify', '--message', 'Start the corner shop');
  return cwd;
}
