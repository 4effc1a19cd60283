import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { execa } from 'execa';

const CODE_SERVER_PREFIX = join(homedir(), '.cache', 'deputy-dev', 'code-server');
const CODE_SERVER_PACKAGE = 'code-server=4.114';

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

/** An installed code-server, else conda-forge's if micromamba is there to fetch it. */
export async function obtainCodeServer() {
  const cached = join(CODE_SERVER_PREFIX, 'bin', 'code-server');
  const installed = programNamedBy('DEPUTY_CODE_SERVER') ?? findProgram(cached, 'code-server');
  if (installed || process.platform === 'win32' || !findProgram('micromamba')) return installed;
  console.log(`Installing code-server from conda-forge into ${CODE_SERVER_PREFIX}`);
  await execa(
    'micromamba',
    [
      'create',
      '-qy',
      '-p',
      CODE_SERVER_PREFIX,
      '--override-channels',
      '-c',
      'conda-forge',
      CODE_SERVER_PACKAGE,
    ],
    { stdio: 'inherit' },
  );
  return cached;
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
