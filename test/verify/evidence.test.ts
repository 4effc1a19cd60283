import { expect, test } from 'vitest';
import { DeputyError } from '../../src/contract/errors';
import { checkFindings } from '../../src/verify/evidence';

const CODE =
  'function total(items) {\n  let sum = 0;\n\n  for (const item of items)\n    sum += item.prix;\n  return sum;\n}\nlet sum = 0; // é\n';

async function check(line: number, quote: string, { path = 'src/a.js', code = CODE } = {}) {
  const read = async (wanted: string) => {
    if (wanted.startsWith('/')) throw new DeputyError('invalid-request', 'Absolute');
    return wanted === 'src/a.js' ? code : undefined;
  };
  const [checked] = await checkFindings([{ path, line, quote, message: 'Wrong', severity: 'error' }], read);
  return `${checked!.evidence} ${checked!.path}:${checked!.line}`;
}

test.each([
  [2, 'let sum = 0;', 'confirmed', 2],
  [8, 'let sum = 0;', 'confirmed', 8],
  [5, 'for (const item of items) sum += item.prix;', 'confirmed', 5],
  [4, '4\t  for (const item of items)\n5\t    sum += item.prix;', 'confirmed', 4],
  [6, '```js\nreturn sum;\n```', 'confirmed', 6],
  [6, '+  return sum;\n+}', 'confirmed', 6],
  [8, '// e\u0301', 'confirmed', 8],
  [7, '}', 'confirmed', 7],
  [1, '`return sum;`', 'moved', 6],
  [3, 'for (const item', 'moved', 4],
  [3, 'let sum = 0;', 'moved', 2],
  [7, 'let sum = 0;', 'moved', 8],
  [900, 'item.prix', 'moved', 5],
  [-1, 'item.prix', 'moved', 5],
  [2, '}', 'unsupported', 2],
  [2, ' \n', 'unsupported', 2],
  [5, 'sum += item.price;', 'unsupported', 5],
  [2, 'LET SUM = 0;', 'unsupported', 2],
])('line %i quoting %j is %s, also in a file with CRLF and a BOM', async (line, quote, evidence, found) => {
  const expected = `${evidence} src/a.js:${found}`;
  expect(await check(line, quote)).toBe(expected);
  expect(await check(line, quote, { code: `\ufeff${CODE.replaceAll('\n', '\r\n')}` })).toBe(expected);
});

test('tidies a path, and supports nothing from a missing or refused file', async () => {
  expect(await check(6, 'return sum;', { path: '.\\src\\a.js' })).toBe('confirmed src/a.js:6');
  expect(await check(6, 'return sum;', { path: 'src/b.js' })).toBe('unsupported src/b.js:6');
  expect(await check(6, 'return sum;', { path: '/src/a.js' })).toBe('unsupported /src/a.js:6');
});
