import { existsSync } from 'node:fs';
import { cp, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { build, hostOptions, projectRoot } from '../esbuild.mjs';

/** The name is short because editors put sockets in it, whose paths are limited to about 100 bytes. */
export async function temporaryFolder() {
  return realpath(await mkdtemp(join(tmpdir(), 'dp-')));
}

export function removeFolder(folder) {
  return rm(folder, { recursive: true, force: true, maxRetries: 10 });
}

/** Lays Deputy out in a folder of its own, so that runs at the same time never share a build. */
export async function stageDeputy(folder, options) {
  for (const name of ['package.json', 'README.md', 'LICENSE', '.vscodeignore', 'media']) {
    const source = join(projectRoot, name);
    if (existsSync(source)) await cp(source, join(folder, name), { recursive: true });
  }
  await build(join(folder, 'dist'), options);
  return folder;
}

/** Lays the command out as npm installs it, and gives its path. */
export async function stageCommand(folder, options) {
  await cp(join(projectRoot, 'media', 'chat'), join(folder, 'media', 'chat'), { recursive: true });
  await build(join(folder, 'dist'), { ...options, extension: false, command: true });
  return join(folder, 'dist', 'cli', 'deputy.mjs');
}

/** The extensions that give an editor a scripted model. Neither is part of the VSIX. */
export const companions = { demo: 'scripts/demo/model', test: 'test/support/model-extension' };

export async function stageCompanion(source, folder) {
  await cp(join(projectRoot, source, 'package.json'), join(folder, 'package.json'));
  await esbuild.build({
    ...hostOptions,
    entryPoints: [`${source}/extension.ts`],
    outfile: join(folder, 'extension.js'),
  });
  return folder;
}
