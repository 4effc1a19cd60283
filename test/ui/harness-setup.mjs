import { join } from 'node:path';
import { requireBrowser, requireCodeServer } from '../../scripts/editors/programs.mjs';
import { removeFolder, temporaryFolder } from '../../scripts/stage.mjs';
import { writeVsix } from '../../scripts/vsix.mjs';

/** Packages Deputy once a run, and finds the programs while the real home folder is still in view. */
export default async function setup(project) {
  project.provide('browser', requireBrowser());
  project.provide('codeServer', await requireCodeServer());
  const folder = await temporaryFolder();
  project.provide('vsix', await writeVsix(join(folder, 'deputy.vsix')));
  return () => removeFolder(folder);
}
