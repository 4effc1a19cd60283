import { expect, test } from 'vitest';
import { patternsIn, typedScope } from '../../src/scope/typed';

test('a typed scope splits at commas and lines, but not inside braces or quotes', () => {
  expect(patternsIn(' src/{a,b}/**, "docs/a, b.md" ,\r\n`x y`,, it\'s.md\n')).toEqual([
    'src/{a,b}/**',
    'docs/a, b.md',
    'x y',
    "it's.md",
  ]);
});

test('a scope that is shown for editing reads back the same', () => {
  const patterns = ['docs/a, b.md', 'src/{a,b}', 'last, too'];
  expect(patternsIn(typedScope(patterns))).toEqual(patterns);
});
