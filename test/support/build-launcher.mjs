import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { launcherOptions } from '../../esbuild.mjs';
import { removeFolder, temporaryFolder } from '../../scripts/stage.mjs';

/** Builds the launcher once for all test files. */
export default async function build({ provide }) {
  const outdir = await temporaryFolder();
  await esbuild.build({ ...launcherOptions, outdir });
  provide('launcher', join(outdir, 'launcher.js'));
  return () => removeFolder(outdir);
}
