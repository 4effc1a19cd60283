import { expect, test } from 'vitest';
import { defaultWorktreeRoot } from '../../src/git/pool/root';
import { commandEnvironment, isInside } from '../../src/shell/environment';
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
