// Usage: npm start [-- PATH]
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { copySample } from './demo/sample.mjs';
import { addressOf, startCodeServer } from './editors/code-server.mjs';
import { downloadDesktop } from './editors/desktop.mjs';
import { Profile } from './editors/profile.mjs';
import { findDesktop, findProgram, obtainCodeServer, requestedEditor } from './editors/programs.mjs';
import { companions, stageCompanion, stageDeputy, temporaryFolder } from './stage.mjs';

async function onDesktop(program, profile, extensions, workspace) {
  const loading = extensions.map((path) => `--extensionDevelopmentPath=${path}`);
  console.log(`Opening ${workspace} in VS Code.`);
  await execa(program, ['--new-window', ...profile.flags, ...loading, workspace], { stdio: 'inherit' });
}

async function inCodeServer(program, profile, workspace, askForTrust) {
  const password = randomBytes(9).toString('base64url');
  const server = await startCodeServer(program, profile, { password, askForTrust });
  const address = addressOf(server.origin, workspace);
  console.log(`\nDeputy is running at\n\n  ${address}\n\nThe password is ${password}. Ctrl+C stops it.`);
  const opener = findProgram(process.platform === 'darwin' ? 'open' : 'xdg-open');
  if (opener) execa(opener, [address], { reject: false, detached: true, stdio: 'ignore' }).unref();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => void server.stop());
  await server.ended;
}

const [path] = process.argv.slice(2);
const own = path && resolve(process.env.INIT_CWD ?? '.', path);
if (own && !existsSync(own)) {
  console.error(`${own} does not exist.`);
  process.exit(1);
}

const wanted = requestedEditor();
const desktop = wanted === 'code-server' ? undefined : findDesktop();
const codeServer = desktop || wanted === 'desktop' ? undefined : await obtainCodeServer();

// It is left behind, since the sample in it may hold work by the time the editor closes.
const root = await temporaryFolder();
const profile = new Profile(
  root,
  own ? {} : { 'security.workspace.trust.enabled': false, 'workbench.startupEditor': 'readme' },
);
const home = codeServer ? profile.extensions : root;
const extensions = [
  await stageDeputy(join(home, 'deputy')),
  await stageCompanion(companions.demo, join(home, 'demo-model')),
];
const workspace = own ?? (await copySample(root));
if (!own) console.log("The sample's README.md lists what to ask the demo model, which is scripted.");

if (codeServer) await inCodeServer(codeServer, profile, workspace, Boolean(own));
else await onDesktop(desktop ?? (await downloadDesktop()), profile, extensions, workspace);
