import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { posix, win32, type PlatformPath } from 'node:path';

export type Environment = Record<string, string>;

export interface Places {
  /** The user's own files, as a real path. */
  checkout: string;
  cwd: string;
  tempDir: string;
  cacheDir: string;
}

const WITHHELD = [
  // Secrets.
  /TOKEN(?!IZER)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY/i,
  /(^|_)(KEYS?|PAT|PASS|O?AUTH|JWT|COOKIE|DSN|WEBHOOK)(_|$)|_PWD$|^(OP|BW)_SESSION/i,
  // Ways to make the editor, the desktop or an agent act for the command.
  /^(VSCODE|ELECTRON|CODE_SERVER|REMOTE_CONTAINERS|SSH|GPG|DBUS|TMUX)(_|$)|ASKPASS/i,
  /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|BROWSER|WSL_INTEROP|KRB5CCNAME|BASH_ENV|ENV)$/i,
  // These say which repository or package the editor was started in.
  /^GIT_(?!SSL_|EXEC_PATH$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$|(AUTHOR|COMMITTER)_(NAME|EMAIL)$)/i,
  /^npm_(package_|lifecycle_|command$|config_local_prefix$)|^(INIT_CWD|OLDPWD)$/i,
  // A virtual environment imports an editable package from the user's files, wherever it lies itself.
  /^(VIRTUAL_ENV(_PROMPT)?|UV_PROJECT_ENVIRONMENT|POETRY_ACTIVE|PIPENV_ACTIVE)$/i,
  // A shared build folder would carry one tree's output to another.
  /^CARGO_TARGET_DIR$/i,
];
const URL_WITH_PASSWORD = /:\/\/[^\s/:@]*:[^\s/@]+@/;
const NEEDED_TO_INSTALL = /_PROXY$|INDEX(_URL)?$|REGISTRY$|^GOPROXY$/i;
const SEARCH_PATH = /PATH$|^(PYTHONHOME|CONDA_PREFIX|PERL5LIB|RUBYLIB|GEM_HOME|BUNDLE_GEMFILE|GOWORK)$/i;
/** A relative entry in these would run a child's file before the sandbox is up. */
const FINDS_PROGRAMS = /^(PATH|(DY)?LD_LIBRARY_PATH)$/i;

/** Where each tool keeps its cache, below the worktree's own. */
const CACHES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  npm_config_devdir: 'node-gyp',
  COREPACK_HOME: 'corepack',
  PNPM_HOME: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  GOMODCACHE: 'go-modules',
  GRADLE_USER_HOME: 'gradle',
  MAVEN_USER_HOME: 'maven',
  NUGET_PACKAGES: 'nuget',
  NUGET_HTTP_CACHE_PATH: 'nuget-http',
  NUGET_PLUGINS_CACHE_PATH: 'nuget-plugins',
  DOTNET_CLI_HOME: 'dotnet',
};

/** The editor's environment without its secrets, its sockets or any way back to the user's files. */
export async function commandEnvironment(
  inherited: NodeJS.ProcessEnv,
  places: Places,
  { installing = false, platform = process.platform } = {},
): Promise<Environment> {
  const path = platform === 'win32' ? win32 : posix;
  const userFolders = [places.checkout, inherited.VIRTUAL_ENV ?? ''].filter(Boolean);
  const own = ownVariables(inherited, places, platform);
  // Windows takes `Temp` and `TEMP` for one name, and npm does the same everywhere.
  const replaced = new Set(Object.keys(own).map((name) => name.toLowerCase()));

  const kept: Environment = {};
  for (const [name, value] of Object.entries(inherited)) {
    if (value === undefined || replaced.has(name.toLowerCase())) continue;
    if (WITHHELD.some((pattern) => pattern.test(name))) continue;
    if (URL_WITH_PASSWORD.test(value) && !(installing && NEEDED_TO_INSTALL.test(name))) continue;
    if (!SEARCH_PATH.test(name)) {
      kept[name] = value;
      continue;
    }
    const entries = value
      .split(path.delimiter)
      .filter((entry) => !FINDS_PROGRAMS.test(name) || isFixed(entry, path));
    const theirs = await Promise.all(entries.map((entry) => leadsInto(userFolders, entry, platform)));
    const rest = entries.filter((_, index) => !theirs[index]);
    if (rest.length > 0) kept[name] = rest.join(path.delimiter);
  }
  return { ...kept, ...own };
}

function ownVariables(inherited: NodeJS.ProcessEnv, places: Places, platform: NodeJS.Platform): Environment {
  const { cwd, tempDir, cacheDir } = places;
  const path = platform === 'win32' ? win32 : posix;
  const userCache = inherited.XDG_CACHE_HOME ?? path.join(homedir(), '.cache');
  return {
    ...Object.fromEntries(
      Object.entries(CACHES).map(([name, folder]) => [name, path.join(cacheDir, folder)]),
    ),
    // Browsers are installed once for a user, and would otherwise be looked for in the new cache.
    ...(platform === 'linux' && {
      PLAYWRIGHT_BROWSERS_PATH: inherited.PLAYWRIGHT_BROWSERS_PATH ?? path.join(userCache, 'ms-playwright'),
    }),
    PWD: cwd,
    TMPDIR: tempDir,
    TMP: tempDir,
    TEMP: tempDir,
    GIT_TERMINAL_PROMPT: '0',
    GIT_OPTIONAL_LOCKS: '0',
    POETRY_VIRTUALENVS_IN_PROJECT: 'true',
    npm_config_update_notifier: 'false',
  };
}

function isFixed(entry: string, path: PlatformPath): boolean {
  return path.isAbsolute(unquoted(entry));
}

function unquoted(entry: string): string {
  return entry.replace(/^"(.*)"$/, '$1');
}

async function leadsInto(folders: string[], entry: string, platform: NodeJS.Platform): Promise<boolean> {
  const path = platform === 'win32' ? win32 : posix;
  if (!isFixed(entry, path)) return false;
  const spelled = unquoted(entry);
  const real = await realpath(spelled).catch(() => spelled);
  return folders.some((folder) => isInside(folder, spelled, platform) || isInside(folder, real, platform));
}

/** For absolute paths. A folder is inside itself. */
export function isInside(folder: string, target: string, platform = process.platform): boolean {
  const path = platform === 'win32' ? win32 : posix;
  const fold = (name: string): string => (platform === 'darwin' ? name.toLowerCase() : name);
  const way = path.relative(fold(folder), fold(target));
  return way.split(path.sep)[0] !== '..' && !path.isAbsolute(way);
}
