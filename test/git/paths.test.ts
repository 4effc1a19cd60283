import { describe, expect, it } from 'vitest';
import type { RepoPath } from '../../src/git/core/ids';
import {
  canHoldPath,
  caseTwins,
  pathWithin,
  placeKey,
  toFolderPath,
  toRepoPath,
} from '../../src/git/core/paths';

describe('paths in a repository', () => {
  it('are the same however they are typed, and relative to the workspace folder', () => {
    for (const typed of ['src/é x.ts', './src//é x.ts', 'src\\é x.ts', 'lib/../src/é x.ts/']) {
      expect(toRepoPath('packages/a/', typed)).toBe('packages/a/src/é x.ts');
    }
    expect(toFolderPath('packages/a/', 'packages/a/x' as RepoPath)).toBe('x');
    expect(toFolderPath('packages/a/', 'packages/ab/x' as RepoPath)).toBe('../ab/x');
  });

  it.each([
    '/etc/x',
    'C:\\x',
    'c:x',
    '\\\\host\\x',
    '../../x',
    'a\0',
    '.GIT/x',
    'git~1/x',
    '.git. /x',
    '.g\u200cit/x',
  ])('never include %j', (typed) =>
    expect(() => toRepoPath('a/', typed)).toThrow(expect.objectContaining({ code: 'invalid-request' })),
  );

  it.each([
    ['win32', 'c:\\repo', 'C:/Repo/', true],
    ['win32', 'c:\\repo', '\\\\?\\C:\\repo', true],
    ['win32', 'c:\\repo', 'd:\\repo', false],
    ['darwin', '/Users/caf\u00e9', '/users/cafe\u0301/', true],
    ['linux', '/repo', '/Repo', false],
  ] as const)('on %s, %j and %j are one place: %s', (platform, one, other, same) => {
    expect(placeKey(one, platform) === placeKey(other, platform)).toBe(same);
  });

  it.each([
    ['win32', 'c:\\repo', 'C:\\REPO\\Src\\a b.ts', 'Src/a b.ts'],
    ['win32', 'c:\\', 'C:\\a', 'a'],
    ['win32', '\\\\host\\share\\r', '\\\\HOST\\share\\r\\a', 'a'],
    ['win32', 'c:\\repo', 'c:\\repo2\\a', undefined],
    ['win32', 'c:\\repo', 'c:\\repo\\.git\\config', undefined],
    ['darwin', '/caf\u00e9', '/Cafe\u0301/A', 'A'],
    ['linux', '/repo', '/repo', ''],
    ['linux', '/repo', '/repo/../other', undefined],
  ] as const)('on %s, below %j, %j is %j', (platform, root, absolute, expected) => {
    expect(pathWithin(root, absolute, platform)).toBe(expected);
  });

  it.each(['a\\b', 'a:b', 'what?', 'a\tb', 'dot./x', 'space ', 'src/aux.c', 'NUL', 'com1.tar.gz'])(
    'may be %j, except on Windows',
    (path) => expect([canHoldPath(path, 'linux'), canHoldPath(path, 'win32')]).toEqual([true, false]),
  );

  it('are written only if they stay in the checkout and can be spelled', () => {
    expect(
      ['../x', 'a/.git/hooks/x', 'a//b', 'caf\ufffd'].filter((path) => canHoldPath(path, 'linux')),
    ).toEqual([]);
    expect(['.github/é 😀.yml', 'console.ts'].every((path) => canHoldPath(path, 'win32'))).toBe(true);
  });

  it('are twins if they differ only in case or in how an accent is composed', () => {
    const twins = ['A', 'a', '\u00e9', 'e\u0301'];
    expect(caseTwins([...twins, 'b'] as RepoPath[])).toEqual(twins);
  });
});
