import { statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { execa } from 'execa';

/** Holds the editors that were fetched, and the profile of `npm start`. */
export const DEV_CACHE = join(homedir(), '.cache', 'deputy-dev');

const CODE_SERVER_PREFIX = join(DEV_CACHE, 'code-server');
const CODE_SERVER_PACKAGE = 'code-server=4.114';
const NEWER_VERSION = '4.139.1';

const under = (variable, path) => (process.env[variable] ? [join(process.env[variable], path)] : []);

/** The first that exists of some absolute paths and names on the PATH. */
export function findProgram(...candidates) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return candidates
    .flatMap((name) =>
      isAbsolute(name) ? name : folders.flatMap((folder) => endings.map((end) => join(folder, name + end))),
    )
    .find(isFile);
}

function isFile(path) {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function programNamedBy(variable) {
  const name = process.env[variable];
  if (!name) return undefined;
  const program = findProgram(name);
  if (!program)
    throw new Error(`${variable} is "${name}", which is neither a file's full path nor on the PATH.`);
  return program;
}

export function requireBrowser() {
  const browser =
    programNamedBy('DEPUTY_BROWSER') ??
    findProgram(
      'chromium',
      'google-chrome',
      'chromium-browser',
      'microsoft-edge',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      '/Applications/Chromium.app/Contents/MacOS/Chromium',
      ...under('PROGRAMFILES', 'Google/Chrome/Application/chrome.exe'),
      ...under('PROGRAMFILES(X86)', 'Microsoft/Edge/Application/msedge.exe'),
    );
  if (browser) return browser;
  throw new Error(
    'No browser was found. Install Chromium or Chrome (on Debian: apt-get install chromium), or set DEPUTY_BROWSER to its path.',
  );
}

export function fromCondaForge(prefix, name) {
  const args = ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', name];
  return execa('micromamba', args, { stdio: 'inherit' });
}

/** An installed code-server, else conda-forge's if micromamba is there to fetch it. */
export async function obtainCodeServer() {
  if (process.env.DEPUTY_CODE_SERVER === 'newer') return obtainNewerCodeServer();
  const cached = join(CODE_SERVER_PREFIX, 'bin', 'code-server');
  const installed = programNamedBy('DEPUTY_CODE_SERVER') ?? findProgram(cached, 'code-server');
  if (installed || process.platform === 'win32' || !findProgram('micromamba')) return installed;
  console.log(`Installing code-server from conda-forge into ${CODE_SERVER_PREFIX}`);
  await fromCondaForge(CODE_SERVER_PREFIX, CODE_SERVER_PACKAGE);
  return cached;
}

/**
 * The newest code-server that Deputy has been tested in. conda-forge lacks it, so it comes from npm, with
 * conda-forge's Node.js.
 */
async function obtainNewerCodeServer() {
  const prefix = join(DEV_CACHE, `code-server-${NEWER_VERSION}`);
  const program = join(prefix, 'bin', 'code-server');
  const editor = join(prefix, 'lib', 'node_modules', 'code-server', 'lib', 'vscode');
  if (isFile(join(prefix, 'installed'))) return program;
  console.log(`Installing code-server ${NEWER_VERSION} from npm into ${prefix}`);
  await rm(prefix, { recursive: true, force: true });
  await fromCondaForge(prefix, 'nodejs=24');
  const env = { PATH: join(prefix, 'bin') + delimiter + process.env.PATH, npm_config_nodedir: prefix };
  const npm = (cwd, ...args) => execa(join(prefix, 'bin', 'npm'), args, { cwd, env, stdio: 'inherit' });
  // Its own install script compiles every native module, and the tests need only the logger.
  await npm(
    prefix,
    'install',
    '--ignore-scripts',
    '--global',
    '--prefix',
    prefix,
    `code-server@${NEWER_VERSION}`,
  );
  for (const cwd of [editor, join(editor, 'extensions')])
    await npm(cwd, 'install', '--ignore-scripts', '--omit=dev');
  await npm(editor, 'rebuild', '@vscode/spdlog');
  // The scripted provider takes Copilot's place, and a test must not call GitHub.
  await rm(join(editor, 'extensions', 'copilot'), { recursive: true });
  await writeFile(join(prefix, 'installed'), '');
  return program;
}

export async function requireCodeServer() {
  const program = await obtainCodeServer();
  if (program) return program;
  throw new Error(
    'No code-server was found. Install it (brew install code-server), or install micromamba so that it can be fetched from conda-forge, or set DEPUTY_CODE_SERVER to its path.',
  );
}

/** Desktop VS Code's command line, where there is a screen to show it on. */
export function findDesktop() {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return undefined;
  return findProgram(
    'code',
    'code-insiders',
    '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code',
    ...under('LOCALAPPDATA', 'Programs/Microsoft VS Code/bin/code.cmd'),
  );
}

/** The editor that DEPUTY_EDITOR asks for, if any. */
export function requestedEditor() {
  const editor = process.env.DEPUTY_EDITOR || undefined;
  if ([undefined, 'desktop', 'code-server'].includes(editor)) return editor;
  throw new Error(`DEPUTY_EDITOR is "${editor}". It can be "desktop" or "code-server".`);
}
