import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyEdit, rewrite } from '../../src/workers/own/literal-edit';

const edit = (file: string, oldText: string, newText: string, replaceAll = false) =>
  applyEdit(Buffer.from(file), { oldText, newText, replaceAll }).bytes.toString();
const latin1 = (text: string) => Buffer.from(text, 'latin1');
const seeded = { seed: 7, numRuns: 1_000 };

describe('a literal edit', () => {
  test.each([
    ['keeps a BOM and CRLF', '\ufeffa\r\nb\r\nc\r\n', 'a\nb', 'A\nx\nB', '\ufeffA\r\nx\r\nB\r\nc\r\n'],
    ['takes CRLF text for an LF file', 'a\nb\n', 'a\r\nb', 'a\r\nx\r\nb', 'a\nx\nb\n'],
    ['takes a quoted BOM', '\ufeffa\n', '\ufeffa', 'b', '\ufeffb\n'],
    [
      'keeps the mixed ends of context lines',
      'a\nb\r\nc\nd\r\n',
      'a\nb\nc\nd',
      'a\nb\nC\nd',
      'a\nb\r\nC\nd\r\n',
    ],
    ['adds CRLF after an unended last line', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    ['removes a whole line end', 'a\r\nb\r\n', 'a\nb', 'ab', 'ab\r\n'],
    ['gives no meaning to $ or *', 'x = (a*)', '(a*)', "$& $1 $' $$", "x = $& $1 $' $$"],
    ['changes one byte of a character', 'café', 'é', 'è', 'cafè'],
  ])('%s', (_, file, oldText, newText, expected) => expect(edit(file, oldText, newText)).toBe(expected));

  test.each([
    ['a a', 'a', 'b', /more than once/],
    ['aaa', 'aa', 'b', /more than once/],
    ['a', 'z', 'b', /not found/],
    ['\tif (a)', '  if (a)', 'b', /white space/],
    ['a', '', 'b', /write_file/],
    ['a', 'a', 'a', /nothing to change/],
    ['a\0b', 'a', 'c', /binary or UTF-16/],
  ])('refuses %j with %j', (file, oldText, newText, why) =>
    expect(() => edit(file, oldText, newText)).toThrow(why),
  );

  test('refuses a replacement past a limit before building it', () => {
    expect(() => edit('a'.repeat(20_000), 'a', 'b', true)).toThrow(/more than 10000 times/);
    expect(() => edit('a'.repeat(9_000), 'a', 'b'.repeat(100_000), true)).toThrow(/would pass/);
  });

  test('edits around bytes that are not UTF-8, and mixes in no UTF-8', () => {
    const file = latin1('café = 1\n');
    expect(applyEdit(file, { oldText: '= 1', newText: '= 2' }).bytes).toEqual(latin1('café = 2\n'));
    expect(() => applyEdit(file, { oldText: '1', newText: 'é' })).toThrow(/not UTF-8/);
    expect(() => applyEdit(file, { oldText: 'caf\ufffd', newText: 'tea' })).toThrow(/not UTF-8/);
  });

  test('gives the same result on a file saved with CRLF or a BOM as on a clean one', () => {
    const text = (minLength: number, maxLength: number) =>
      fc.string({ unit: fc.constantFrom('a', 'b', '\n', 'é', '😀', '$', ' '), minLength, maxLength });
    const saved = (clean: string, crlf: boolean, bom: boolean) =>
      (bom ? '\ufeff' : '') + (crlf ? clean.replaceAll('\n', '\r\n') : clean);
    fc.assert(
      fc.property(
        text(0, 20),
        text(1, 4),
        text(0, 20),
        text(0, 6),
        fc.boolean(),
        fc.boolean(),
        (a, old, b, next, crlf, bom) => {
          fc.pre(old !== next);
          const clean = `${a}${old}${b}\n`;
          expect(edit(saved(clean, crlf, bom), old, next, true)).toBe(
            saved(clean.split(old).join(next), crlf, bom),
          );
        },
      ),
      seeded,
    );
  });

  test('leaves any bytes around the match as they were', () => {
    const bytes = fc.array(fc.constantFrom(10, 13, 32, 97, 0x80, 0xc3, 0xe9, 0xef, 0xff), { maxLength: 30 });
    fc.assert(
      fc.property(bytes, bytes, fc.stringMatching(/^[a-z<>]{0,8}$/), (before, after, newText) => {
        const around = (middle: string) =>
          Buffer.concat([Buffer.from(before), Buffer.from(middle), Buffer.from(after)]);
        expect(applyEdit(around('<OLD>'), { oldText: '<OLD>', newText }).bytes).toEqual(around(newText));
      }),
      seeded,
    );
  });
});

describe('rewriting a file', () => {
  test('keeps its BOM and CRLF, and writes a new or mixed one as given', () => {
    expect(rewrite(Buffer.from('\ufeffa\r\n'), 'b\nc\r\n').toString()).toBe('\ufeffb\r\nc\r\n');
    expect(rewrite(Buffer.from('a\r\nb\n'), 'c\n').toString()).toBe('c\n');
    expect(rewrite(undefined, 'a\r\nb\n').toString()).toBe('a\r\nb\n');
  });

  test('refuses to write back characters that could not be read', () => {
    expect(() => rewrite(latin1('café'), 'caf\ufffd au lait')).toThrow(/not UTF-8/);
  });
});
