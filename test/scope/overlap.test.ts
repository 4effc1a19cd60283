import fc from 'fast-check';
import picomatch from 'picomatch';
import { describe, expect, it } from 'vitest';
import { narrow } from '../../src/scope/narrow';
import { covers, overlap } from '../../src/scope/overlap';
import { Scope } from '../../src/scope/scope';
import { separate } from '../../src/scope/separate';

const scope = (...patterns) => Scope.parse(patterns);

describe('overlap', () => {
  it.each([
    ['src/**/*.test.ts', 'src/auth/**', 'src/auth/x.test.ts'],
    ['src/*.ts', 'src/*.css', undefined],
    ['src/Auth', 'SRC/auth/a.ts', 'src/Auth/a.ts'],
    ['caf\u00e9', 'cafe\u0301', 'caf\u00e9'],
    ['src/a', 'src/ab', undefined],
    ['a*', '*b', 'ab'],
    ['*', 'src/**', undefined],
    ['.gi?/config', '.?it/*', undefined],
    ['.gi*', '.*it', '.giit'],
    ['.?', '?.', undefined],
  ])('of %s and %s is %s', (a, b, example) => {
    expect(overlap(scope(a), scope(b))).toBe(example);
  });

  it('compares scopes of different workspace folders from the root', () => {
    const inner = Scope.parse(['src/*.ts'], 'packages/a/');
    expect(overlap(inner, scope('packages/*/src/b.ts'))).toBe('packages/a/src/b.ts');
    expect(overlap(inner, scope('src/**'))).toBeUndefined();
  });

  it('decides two scopes of the greatest number of patterns', () => {
    const many = (pattern) => Scope.parse(Array.from({ length: 200 }, (_, n) => pattern(n)));
    expect(
      overlap(
        many((n) => `src/m${n}/{a,b,c,d,e}.ts`),
        many((n) => `src/m${n}/f.ts`),
      ),
    ).toBeUndefined();
    expect(
      overlap(
        many((n) => `**/*.a${n}`),
        many((n) => `**/*.b${n}`),
      ),
    ).toBeUndefined();
  });

  it.each(['**/d#/**', '**/*part#*.ts', '**/m#/**/*.test.ts', '**/*.{a#,b#,c#}', '**/*a#*/**/*b#*.{ts,tsx}'])(
    'decides 20 globs like %s beside 200 named files',
    (glob) => {
      const many = (length, pattern) =>
        Scope.parse(Array.from({ length }, (_, n) => pattern.replaceAll('#', String(n))));
      for (const file of ['src/f#.ts', 'packages/p#/src/lib/f#.ts']) {
        const [globs, files] = [many(20, glob), many(200, file)];
        for (const example of [overlap(globs, files), overlap(files, globs)])
          expect([globs.matches(example), files.matches(example)]).toEqual([true, true]);
      }
    },
  );

  it('refuses a pair that is too intricate to compare', () => {
    const hostile = (end) => scope(`${'*{a,b}'.repeat(9)}${'?'.repeat(300)}*/${end}`);
    expect(() => overlap(hostile('c'), hostile('d'))).toThrow(
      expect.objectContaining({ code: 'limit-exceeded' }),
    );
  });
});

describe('against an independent matcher', () => {
  const names = ['a', 'b', 'ab', 'ba', 'aa', '.a', 'aba'];
  const below = (folders) => folders.flatMap((folder) => names.map((name) => `${folder}/${name}`));
  const paths = [...names, ...below(names), ...below(below(names))];
  const segment = fc.constantFrom('a', 'b', 'ab', '.a', '*', '**', '?', '??', 'a*', '*a', '*b*', 'a?', '?*a');
  const choice = fc.constantFrom(['a', 'b'], ['ab', 'b*']);
  const pattern = fc.array(fc.oneof({ arbitrary: segment.map((s) => [s]), weight: 6 }, choice), {
    minLength: 1,
    maxLength: 3,
  });
  const scopes = fc.array(pattern, { minLength: 1, maxLength: 2 }).map((patterns) => {
    const spelled = patterns.map((parts) => parts.map((p) => (p.length > 1 ? `{${p}}` : p[0])).join('/'));
    const globs = patterns
      .flatMap((parts) => parts.reduce((heads, tails) => heads.flatMap((h) => tails.map((t) => `${h}/${t}`))))
      .flatMap((glob) => (/[*?]/.test(glob) ? [glob.replace(/\*\*$/, '**/*')] : [glob, `${glob}/**/*`]));
    return { ours: scope(...spelled), theirs: picomatch(globs, { dot: true }), toString: () => `${spelled}` };
  });
  const options = { seed: 20_240_607, numRuns: 300 };

  it('matches the same paths', () => {
    fc.assert(
      fc.property(scopes, ({ ours, theirs }) => {
        expect(paths.filter((path) => ours.matches(path) !== theirs(path))).toEqual([]);
      }),
      options,
    );
  });

  it('gives a true example of every overlap, and misses none', () => {
    fc.assert(
      fc.property(scopes, scopes, (a, b) => {
        const example = overlap(a.ours, b.ours);
        const inBoth = (path) => a.theirs(path) && b.theirs(path);
        if (example === undefined) expect(paths.filter(inBoth)).toEqual([]);
        else expect(inBoth(example), example).toBe(true);
      }),
      { ...options, numRuns: 1_500 },
    );
  });

  it('never claims a cover wrongly, and knows that a scope covers itself', () => {
    fc.assert(
      fc.property(scopes, scopes, (outer, inner) => {
        expect(covers(inner.ours, inner.ours)).toBe(true);
        if (!covers(outer.ours, inner.ours)) return;
        expect(paths.filter((path) => inner.theirs(path) && !outer.theirs(path))).toEqual([]);
      }),
      { ...options, numRuns: 1_000 },
    );
  });

  it('narrows to files that were wanted and that no holder can match', () => {
    const files = below(below(names));
    fc.assert(
      fc.property(scopes, scopes, (wanted, held) => {
        const narrowed = scope(...narrow(wanted.ours, [held.ours], files));
        expect(overlap(narrowed, held.ours)).toBeUndefined();
        expect(files.filter((file) => narrowed.matches(file) && !wanted.theirs(file))).toEqual([]);
      }),
      { ...options, numRuns: 100 },
    );
  });
});

describe('covers', () => {
  it.each([
    ['src', 'src/**/*.ts', true],
    ['src/**', 'src/a', true],
    ['**', 'a/*/b', true],
    ['src/*.ts', 'src/a?.ts', true],
    ['src/?.ts', 'src/*.ts', false],
    ['src/*', 'src/a', false],
  ])('%s over %s is %s', (outer, inner, expected) => {
    expect(covers(scope(outer), scope(inner))).toBe(expected);
  });
});

describe('narrowing', () => {
  const files = ['docs/a.md', 'src/auth/a.ts', 'src/cart/b.ts', 'src/cart/deep/c.ts', 'src/main.ts'];

  it('keeps free patterns, and offers the widest free folders', () => {
    expect(narrow(scope('src', 'docs'), [scope('src/auth')], files)).toEqual([
      'docs',
      'src/cart/**',
      'src/main.ts',
    ]);
  });

  it('keeps the kind of file that was wanted', () => {
    expect(narrow(scope('src/**/*.ts'), [scope('src/auth/**')], files)).toEqual([
      'src/cart/**/*.ts',
      'src/*.ts',
    ]);
  });

  it('offers nothing when all is held', () => {
    expect(narrow(scope('src/auth'), [scope('src')], files)).toEqual([]);
  });
});

describe('separating', () => {
  const files = ['README.md', 'docs/a.md', 'src/a.ts', 'test/help.test.ts', 'test/option.test.ts'];

  it.each([
    ['test/*help*', 'test/*option*', [['test/*help*'], ['test/option.test.ts']]],
    ['test/*help*', 'test/*new*', [['test/help.test.ts'], ['test/*new*']]],
    ['**/*.md', 'src/a.ts', [['README.md', 'docs/**/*.md'], ['src/a.ts']]],
    ['test/*help*', 'test/*.ts', undefined],
    ['src/**', 'src/new/**', undefined],
    ['src/*.ts', 'src/new.ts', undefined],
    ['lib/*one*', 'lib/*two*', undefined],
  ])('%s from %s gives %j', (a, b, expected) => {
    expect(separate(scope(a), scope(b), files)).toEqual(expected);
  });
});
