import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { installVsix } from '../../scripts/editors/code-server.mjs';
import { Profile } from '../../scripts/editors/profile.mjs';
import { requireBrowser, requireCodeServer } from '../../scripts/editors/programs.mjs';
import { removeFolder, temporaryFolder } from '../../scripts/stage.mjs';
import { writeVsix } from '../../scripts/vsix.mjs';

/** Packages and installs Deputy once a run, and finds the programs while the real home folder is still in view. */
export default async function setup(project) {
  project.provide('browser', requireBrowser());
  const codeServer = await requireCodeServer();
  project.provide('codeServer', codeServer);
  const profile = new Profile(await temporaryFolder());
  await installVsix(codeServer, profile, await writeVsix(join(profile.root, 'deputy.vsix')));
  const installed = readdirSync(profile.extensions).find((name) => name.startsWith('deputy.'));
  project.provide('installed', join(profile.extensions, installed));
  return () => removeFolder(profile.root);
}
