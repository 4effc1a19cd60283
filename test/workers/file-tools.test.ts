import { expect, test } from 'vitest';
import { openWindow, read } from '../support/engine';
import type { Files } from '../support/repository';
import { call } from '../support/scripted-model';

const numbered = (length: number, text: string) =>
  Array.from({ length }, (_, index) => `${text} ${index + 1}\n`).join('');

/** What one tool answers to each input. */
async function answers(files: Files, tool: string, inputs: object[]): Promise<string[]> {
  const w = await openWindow({ files });
  const calls = inputs.map((input) => call(tool, input));
  return w.results(await w.finish({ agent: 'investigator' }, calls));
}

test('search gives context, ignores case, takes plain text, names files, and says when it cut', async () => {
  const files = {
    'a.txt': 'one\nTwo (2)\nthree\nfour\nfive\ntwo\n',
    'fifty.txt': numbered(50, 'fifty many'),
    'more.txt': numbered(300, 'many'),
    'min.js': `${'é;'.repeat(1_000_000)}needle()${';'.repeat(5_000)}\nneedle\n`,
  };
  const [context, literal, invalid, names, fifty, many, alone, long] = await answers(files, 'search', [
    { pattern: 'two', ignoreCase: true, context: 1 },
    { pattern: 'o (2', literal: true },
    { pattern: 'o (2' },
    { pattern: 'many', filesOnly: true },
    { pattern: 'fifty' },
    { pattern: 'many' },
    { pattern: 'many', glob: 'more.txt' },
    { pattern: 'needle' },
  ]);
  expect(context).toBe('-- a.txt\n1- one\na.txt:2: Two (2)\n3- three\n-- a.txt\n5- five\na.txt:6: two');
  expect([literal, names]).toEqual(['a.txt:2: Two (2)', 'fifty.txt\nmore.txt']);
  expect(invalid).toMatch(/not valid.*set literal/);
  expect(fifty?.split('\n')).toHaveLength(50);
  expect(many).toMatch(/many 30\n\[More lines of fifty.txt match.*\[Cut: 60 of at least 251 matching/s);
  expect(alone).toMatch(/many 200\n.*\[Cut: 200 of at least 201/s);
  expect(long).toMatch(/^min\.js:1: \[from column 1999948\] …[é;]+needle\(\);+…\nmin\.js:2: needle$/);
});

test('read_file goes on within a long line, and never parts a character', async () => {
  const path = 'min.js';
  const files = { [path]: `a\n${'x'.repeat(1_999)}😀end\nb\n`, large: Buffer.alloc(10 * 2 ** 20 + 1, 'a') };
  const [start, rest, past, large] = await answers(files, 'read_file', [
    { path },
    { path, startLine: 2, startColumn: 2_000 },
    { path, startColumn: 9 },
    { path: 'large' },
  ]);
  expect(start).toMatch(
    /x\n\[The line goes on for 5 characters. .* startLine 2 and startColumn 2000.\]\n3\tb$/,
  );
  expect(rest).toBe('2\t😀end\n3\tb');
  expect(past).toMatch(/Line 1 has 1 characters/);
  expect(large).toMatch(/^large is larger than 10 MB, the most that can be read/);
});

test('git_read takes a range of lines, and says where to read on', async () => {
  const path = 'a.txt';
  const [blame, log, show, whole, backwards] = await answers(
    { [path]: numbered(2_000, 'line') },
    'git_read',
    [
      { what: 'blame', path, startLine: 1_500, endLine: 1_501 },
      { what: 'log', path, startLine: 7, endLine: 7 },
      { what: 'show', path, startLine: 1_999 },
      { what: 'blame', path, startLine: 100 },
      { what: 'blame', path, startLine: 2, endLine: 1 },
    ],
  );
  expect(blame).toMatch(/^.*line 1500\n.*line 1501\n$/);
  expect(log).toMatch(/Start\n.*@@\n\+line 7\n$/s);
  expect(show).toBe('line 1999\nline 2000\n');
  const [, last, next] = /line (\d+)\n\[Cut. Read on with startLine (\d+).\]$/.exec(whole ?? '') ?? [];
  expect(Number(next) - Number(last)).toBe(1);
  expect(backwards).toMatch(/endLine must not/);
});

test('edit_file makes several edits, all or none, and says when tabs are the difference', async () => {
  const w = await openWindow({ files: { a: 'one\n\ttwo\n  three\n' } });
  const edit = (...pairs: [string, string][]) =>
    call('edit_file', { path: 'a', edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) });
  const task = await w.finish({ scope: ['a'] }, [
    edit(['one', 'lost'], ['  two', '2']),
    edit(['\tthree', '3']),
    call('edit_file', { path: 'a', oldText: 'one' }),
    edit(['one', '1'], ['1\n\ttwo', '1\n2']),
    read('a'),
  ]);
  expect((await w.results(task)).slice(0, 5)).toEqual([
    expect.stringMatching(/^No edit was made. In edit 2 of 2: .* line 2: the file has tabs/),
    expect.stringMatching(/^oldText .* line 3: oldText has tabs/),
    'Give either oldText and newText, or edits.',
    'Edited a in 2 places.',
    '1\t1\n2\t2\n3\t  three',
  ]);
});
