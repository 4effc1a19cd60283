// Usage: npm start [-- PATH]
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { copySample } from './demo/sample.mjs';
import { addressOf, startCodeServer } from './editors/code-server.mjs';
import { downloadDesktop } from './editors/desktop.mjs';
import { Profile } from './editors/profile.mjs';
import {
  DEV_CACHE,
  findDesktop,
  findProgram,
  obtainCodeServer,
  requestedEditor,
} from './editors/programs.mjs';
import { companions, stageCompanion, stageDeputy, temporaryFolder } from './stage.mjs';

async function onDesktop(program, profile, extensions, workspace, askForTrust) {
  const flags = [
    ...extensions.map((path) => `--extensionDevelopmentPath=${path}`),
    ...(askForTrust ? [] : ['--disable-workspace-trust']),
  ];
  console.log(`Opening ${workspace} in VS Code.`);
  await execa(program, ['--new-window', ...profile.flags, ...flags, workspace], { stdio: 'inherit' });
}

/** A browser keeps the keys of connected models for one port, so the first start's port is used again. */
async function serveAsBefore(program, profile, options) {
  const portFile = join(profile.root, 'port');
  if (existsSync(portFile)) {
    const port = readFileSync(portFile, 'utf8');
    return startCodeServer(program, profile, { ...options, port }).catch(() => {
      console.log(`Port ${port} could not be used. On another, Deputy asks for your models' keys again.`);
      return startCodeServer(program, profile, options);
    });
  }
  const server = await startCodeServer(program, profile, options);
  writeFileSync(portFile, new URL(server.origin).port);
  return server;
}

async function inCodeServer(program, profile, workspace, askForTrust) {
  const password = randomBytes(9).toString('base64url');
  const server = await serveAsBefore(program, profile, { password, askForTrust });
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

const root = join(DEV_CACHE, codeServer ? 'served' : 'desktop');
const profile = new Profile(root, { 'workbench.startupEditor': 'readme' });
const home = codeServer ? profile.extensions : root;
const extensions = [
  await stageDeputy(join(home, 'deputy')),
  await stageCompanion(companions.demo, join(home, 'demo-model')),
];
// The sample is left behind, since it may hold work by the time the editor closes.
const workspace = own ?? (await copySample(await temporaryFolder()));
// The command line takes its settings from an editor, and must not take the demo's.
if (!own) process.env.DEPUTY_HOME = join(root, 'demo-home');
console.log(`Settings and connected models are kept in ${root}.`);
console.log(
  own
    ? 'Open Deputy in the activity bar: it leads to a model, checks and a first task.'
    : "The sample's README.md lists what to ask the demo model, which is scripted.",
);

if (codeServer) await inCodeServer(codeServer, profile, workspace, Boolean(own));
else await onDesktop(desktop ?? (await downloadDesktop()), profile, extensions, workspace, Boolean(own));
