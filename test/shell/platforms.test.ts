import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { defaultWorktreeRoot } from '../../src/git/pool/root';
import { explain } from '../../src/shell/availability';
import type { Confinement } from '../../src/shell/confinement';
import { commandEnvironment, isInside } from '../../src/shell/environment';
import { wrapOnMacOS } from '../../src/shell/sandbox-macos';
import { requireRunnable } from '../../src/shell/shell';
import { socketName } from '../../src/store/windows/beacon';

test("on Windows the user's checkout leaves Path however it is spelled, and Temp is replaced once", async () => {
  const places = { checkout: 'C:\\repo', cwd: 'D:\\w', tempDir: 'D:\\tmp', cacheDir: 'D:\\cache' };
  const inherited = {
    Path: 'c:\\REPO\\bin;"C:/repo/.venv";.;C:\\repository;C:\\Windows',
    Temp: 'C:\\t',
    Npm_Token: 'x',
  };
  const environment = await commandEnvironment(inherited, places, { platform: 'win32' });
  expect(environment).toMatchObject({
    Path: 'C:\\repository;C:\\Windows',
    TEMP: 'D:\\tmp',
    CARGO_HOME: 'D:\\cache\\cargo',
  });
  expect(Object.keys(environment).filter((name) => /^(Temp|Npm_Token)$/.test(name))).toEqual([]);
});

test('letter case is ignored on macOS and Windows, and counts on Linux', () => {
  expect(isInside('/Users/a/repo', '/users/A/Repo/x', 'darwin')).toBe(true);
  expect(isInside('C:\\repo', 'c:\\Repo\\x', 'win32')).toBe(true);
  expect(isInside('C:\\repo', 'D:\\repo\\x', 'win32')).toBe(false);
  expect(isInside('/home/a/repo', '/home/a/Repo/x', 'linux')).toBe(false);
});

test("worktrees and a window's socket go where each system expects", () => {
  expect(defaultWorktreeRoot('win32', { LOCALAPPDATA: 'C:\\Local' }, 'C:\\Home')).toBe('C:\\Local\\deputy');
  expect(defaultWorktreeRoot('darwin', {}, '/Users/a')).toBe('/Users/a/Library/Caches/deputy');
  expect(defaultWorktreeRoot('linux', { XDG_CACHE_HOME: 'relative' }, '/home/a')).toBe(
    '/home/a/.cache/deputy',
  );
  expect(socketName('w', 'win32', '')).toBe('\\\\.\\pipe\\deputy-w');
});

/** The words of the command line that macOS would be given. */
function onMacOS(changes: Partial<Confinement> = {}) {
  const { commandLine } = wrapOnMacOS('true', {
    writable: ['/Users/a/pool/w'],
    frozen: ['/Users/a/pool/w/.git'],
    gitDir: '/Users/a/repo/.git',
    checkout: { path: '/Users/a/repo', shownInstead: '/Users/a/pool/w', kept: ['/Users/a/repo/.git'] },
    installing: false,
    grants: { hosts: [], ports: [], sockets: [] },
    credentials: { folders: [], files: ['/Users/a/.npmrc'] },
    sockets: [],
    proxy: { token: 't', port: 4000, refused: () => [], close() {} },
    proxySocket: '/private/own/proxy',
    emptyFile: '/private/own/empty',
    searchPath: '',
    ...changes,
  });
  const words = execFileSync('bash', ['-c', `printf '%s\\0' ${commandLine}`], { encoding: 'utf8' }).split(
    '\0',
  );
  const profile = words[words.indexOf('-p') + 1]!;
  const rules = profile.split(/\n(?=[(;])/);
  /** What the last rule that names both the operation and the path says, as the system decides. */
  const verdict = (operation: string, path: string) =>
    rules
      .filter((rule) => rule.split('\n')[0]!.split(/[ )]/).includes(operation))
      .findLast((rule) =>
        [...rule.matchAll(/\((subpath|literal|regex) ("(?:[^"\\]|\\.)*")\)/g)].some(([, kind, text]) => {
          const value = JSON.parse(text!) as string;
          if (kind === 'regex') return new RegExp(value).test(path);
          return path === value || (kind === 'subpath' && path.startsWith(`${value}/`));
        }),
      )
      ?.match(/allow|deny/)?.[0];
  return { words, profile, verdict };
}

test("the macOS profile lets a test make a repository and listen, and hides the user's checkout", () => {
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue('/');
  onTestFinished(() => cwd.mockRestore());
  const { words, profile, verdict } = onMacOS();
  expect(process.cwd()).toBe('/');
  for (const path of [
    'made/.git/config',
    'made/.git/hooks/pre-commit',
    'node_modules/a/.idea/x',
    '.vscode/x',
  ])
    expect(verdict('file-write*', `/Users/a/pool/w/${path}`), path).toBe('allow');
  expect(verdict('file-write*', '/Users/a/pool/w/.git')).toBe('deny');
  expect(verdict('file-write*', '/Users/a/repo/.git/config')).not.toBe('allow');
  const read = ['.npmrc', 'repo/src/a.py', 'repo/.git/HEAD'].map((path) =>
    verdict('file-read*', `/Users/a/${path}`),
  );
  expect(read).toEqual(['deny', 'deny', 'allow']);
  expect(words).toContain('npm_config_userconfig=/private/own/empty');
  expect(profile).toContain('(allow network-bind (local ip "*:*"))');
  expect(profile).not.toMatch(/\(allow network\*\)|trustd/);
});

test('on macOS, Go can verify certificates and Java finds the proxy once there is a network', () => {
  const granted = onMacOS({
    grants: { hosts: ['example.com'], ports: [], sockets: [] },
    javaAgent: '/a.jar',
  });
  expect(granted.profile).toContain('com.apple.trustd.agent');
  expect(granted.words.join(' ')).toContain('JAVA_TOOL_OPTIONS=-javaagent:/a.jar');
  const installing = onMacOS({ installing: true, proxy: undefined });
  expect(installing.profile).toContain('com.apple.trustd.agent');
  expect(installing.words.join(' ')).not.toContain('npm_config_userconfig');
});

test("AppArmor's restriction is named with its remedy, and cmd.exe's limit is kept", () => {
  const failure = 'bwrap: setting up uid map: Permission denied';
  expect(explain(failure, { restrictedByAppArmor: true })).toContain(
    'apparmor_restrict_unprivileged_userns=0',
  );
  expect(explain(failure, { restrictedByAppArmor: false })).not.toContain('AppArmor');
  expect(() => requireRunnable('x'.repeat(8_191), 'win32')).toThrow(/at most 8000/);
  expect(() => requireRunnable('x'.repeat(8_191), 'linux')).not.toThrow();
});
