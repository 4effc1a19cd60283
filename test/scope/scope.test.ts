import { describe, expect, it } from 'vitest';
import { Scope } from '../../src/scope/scope';

describe('a scope', () => {
  it.each([
    ['src/*.ts', 'src/a.ts', true],
    ['src/*.ts', 'src/deep/a.ts', false],
    ['src/*', 'src/.env', true],
    ['src/?.ts', 'src/ab.ts', false],
    ['src/?.ts', 'src/😀.ts', true],
    ['stra?e', 'straße', true],
    ['src/**/*.ts', 'src/a.ts', true],
    ['src/**', 'src/a/.b/c', true],
    ['src/**', 'src', false],
    ['src/**.ts', 'src/a/b.ts', true],
    ['src/**.ts', 'src/b.ts', true],
    ['src', 'src', true],
    ['src', 'src/a/b', true],
    ['src', 'src2/a', false],
    ['{src,lib}', 'lib/a', true],
    ['a.{ts,{c,m}js}', 'a.mjs', true],
    ['{{name}}/a', '{{name}}/a', true],
    ['packages/*/', 'packages/a/b.ts', true],
    ['.', 'any/thing', true],
    ['app/(shop)/[id]/page.tsx', 'app/(shop)/[id]/page.tsx', true],
    ['app/[id]/*', 'app/i/page.tsx', false],
    ['README.md', 'readme.MD', true],
    ['caf\u00e9/*', 'cafe\u0301/a', true],
    ['caf?', 'cafe\u0301', true],
    ['**', '.git/config', false],
    ['**', 'vendor/.GIT/hooks/x', false],
    ['**', '.github/ci.yml', true],
  ])('%s against %s is %s', (pattern, path, expected) => {
    expect(Scope.parse([pattern]).matches(path)).toBe(expected);
  });

  it('matches nothing when it is empty', () => {
    expect(Scope.parse([]).matches('a')).toBe(false);
  });

  it('normalises patterns as people type them', () => {
    expect(Scope.parse(['./src/', 'src\\a', ' src//b ', 'src']).patterns).toEqual(['src', 'src/a', 'src/b']);
  });

  it('is relative to the workspace folder, whose name is never a pattern', () => {
    const scope = Scope.parse(['**'], 'packages/*/');
    expect(['packages/*/x', 'packages/a/x', 'x'].map((path) => scope.matches(path))).toEqual([
      true,
      false,
      false,
    ]);
  });

  it.each([
    '',
    '!src',
    '../a',
    'a/../b',
    '{a,..}/b',
    '/etc',
    '{/etc,a}',
    'C:\\a',
    '.git',
    'a/.Git/**',
    '.g{it,x}',
    'GIT~1/a',
    '{a,b',
    '{a,}',
    'a\nb',
  ])('refuses %j', (pattern) => {
    expect(() => Scope.parse([pattern])).toThrow(expect.objectContaining({ code: 'invalid-request' }));
  });

  it.each([
    ['a brace bomb', ['{a,b}'.repeat(90)]],
    ['many stars', ['*a'.repeat(200)]],
    ['many globstars inside names', ['a**'.repeat(20)]],
    ['a very long pattern', ['a'.repeat(1_000_000)]],
    ['too many patterns', Array.from({ length: 201 }, (_, n) => `f${n}`)],
    ['too many alternatives in all', Array.from({ length: 200 }, (_, n) => `${n}{a,b}{a,b}{a,b}`)],
  ])('refuses %s', (_name, patterns) => {
    expect(() => Scope.parse(patterns)).toThrow(expect.objectContaining({ code: 'limit-exceeded' }));
  });

  it('decides patterns that would make a backtracking matcher run for ever', () => {
    expect(Scope.parse([`${'*a'.repeat(23)}*b`]).matches('a'.repeat(250))).toBe(false);
    expect(Scope.parse([`${'**/a/'.repeat(23)}b`]).matches(`${'a/'.repeat(200)}c`)).toBe(false);
  });
});
