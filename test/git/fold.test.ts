import { describe, expect, it } from 'vitest';
import { changesBetween, commitTree, patchBetween } from '../../src/git/core/changes';
import type { RepoPath } from '../../src/git/core/ids';
import { fold } from '../../src/git/snapshots/fold';
import { Checkout, TEN_LINES } from './checkout';

describe('folding results onto the present files', () => {
  it("merges each against its own base, beside the user's later edits and commits", async () => {
    const checkout = await Checkout.of({ a: TEN_LINES, b: 'b\n' });
    const base = await checkout.snapshot();
    const first = await checkout.result('first', base, { a: TEN_LINES.replace('one', 'ONE'), b: 'first\n' });
    const dependant = await commitTree(
      checkout.repository,
      checkout.edit(first.result, { b: 'next\n' }),
      first.result,
      'next',
    );
    checkout.user.write({ a: TEN_LINES.replace('ten', 'mine') }).commit('Mine');
    const disk = checkout.disk();

    const results = [
      first,
      { id: 'next', base: first.result, result: dependant },
      await checkout.result('idle', base, {}),
    ];
    const folded = await fold(checkout.repository, (await checkout.snapshot()).tree, results);

    if (folded.kind !== 'folded') return expect.unreachable();
    expect(folded.steps.map(({ paths }) => paths)).toEqual([['a', 'b'], ['b'], []]);
    expect(checkout.show(folded.tree, 'a')).toBe(TEN_LINES.replace('one', 'ONE').replace('ten\n', 'mine'));
    expect(checkout.show(folded.tree, 'b')).toBe('next');
    expect(checkout.disk()).toEqual(disk);
  });

  it('names the result and the files that conflict: same line, deleted, or now a folder', async () => {
    const checkout = await Checkout.of({ 'a b': 'a\n', gone: 'g\n' });
    const base = await checkout.snapshot();
    const results = [
      await checkout.result('fine', base, { other: 'o\n' }),
      await checkout.result('clash', base, { 'a b': 'A\n', gone: 'G\n', new: 'file\n' }),
    ];
    checkout.user.write({ 'a b': 'mine\n', 'new/x': 'x\n' });
    checkout.remove('gone');
    expect(await fold(checkout.repository, (await checkout.snapshot()).tree, results)).toEqual({
      kind: 'conflict',
      id: 'clash',
      files: ['a b', 'gone', 'new'],
    });
  });

  it('gives the paths that really change after the user renames a folder', async () => {
    const checkout = await Checkout.of({ 'src/a': TEN_LINES });
    const result = await checkout.result('edit', await checkout.snapshot(), {
      'src/a': `${TEN_LINES}more\n`,
    });
    checkout.user.git('mv', 'src', 'lib');
    const folded = await fold(checkout.repository, (await checkout.snapshot()).tree, [result]);
    expect(folded).toMatchObject({ steps: [{ paths: ['lib/a'] }] });
  });
});

describe('the changes between trees', () => {
  it('counts lines and takes paths literally, whatever the diff settings', async () => {
    const checkout = await Checkout.of({ '*': 'a\nb\n', gone: 'g\n' });
    checkout.user.git('config', 'diff.external', 'false');
    checkout.user.git('config', 'color.ui', 'always');
    const { from, to } = await checkout.change({ '*': 'a\nB\nC\n', gone: null, 'é\t.bin': '\0' });
    expect(await changesBetween(checkout.repository, from, to)).toEqual([
      { path: '*', kind: 'modified', added: 2, removed: 1, binary: false },
      { path: 'gone', kind: 'deleted', added: 0, removed: 1, binary: false },
      { path: 'é\t.bin', kind: 'added', added: 0, removed: 0, binary: true },
    ]);
    const patch = await patchBetween(checkout.repository, from, to, ['*' as RepoPath]);
    expect(patch).toContain('\n-b\n+B\n+C\n');
    expect(patch).not.toContain('gone');
    expect(await patchBetween(checkout.repository, from, to, [])).toBe('');
  });
});
