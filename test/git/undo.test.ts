import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { applyLanding, type Landing } from '../../src/git/landing/landing';
import { prepareUndo } from '../../src/git/landing/undo';
import { Checkout, TEN_LINES } from './checkout';

async function undo({ repository }: Checkout, landed: Landing): Promise<void> {
  await applyLanding(repository, await prepareUndo(repository, 'undo', landed));
}

describe('undoing a merge', () => {
  it('restores every byte, permission, link and folder, after git has pruned', async () => {
    const checkout = await Checkout.of({ mixed: 'a\nb\n', 'old/key': 'k\n', run: 'r\n', file: 'f\n' });
    const { user } = checkout;
    user.write({ mixed: 'a\r\nb\nuncommitted\r\n', untracked: Buffer.from([0, 200]) });
    user.git('config', 'core.autocrlf', 'input');
    chmodSync(user.path('old/key'), 0o600);
    symlinkSync('run', user.path('link'));
    mkdirSync(user.path('empty'));
    const before = checkout.disk();
    const landed = await checkout.land({
      mixed: 'new\n',
      untracked: null,
      'old/key': null,
      link: 'a file\n',
      run: { mode: '100755', content: 'r\n' },
      file: null,
      'file/deep/x': 'x\n',
      'empty/y': 'y\n',
    });
    user.git('gc', '-q', '--prune=now');
    await undo(checkout, landed);
    expect(checkout.disk()).toEqual(before);
  });

  it('keeps later edits, permissions and line endings, and rewrites no commit', async () => {
    const checkout = await Checkout.of({ a: TEN_LINES, b: TEN_LINES, c: 'c\n', d: 'd\n' });
    const { user } = checkout;
    const landedText = TEN_LINES.replace('one', 'ONE');
    const landed = await checkout.land({ a: landedText, b: landedText, c: 'C\n', d: 'D\n', 'new/e': 'e\n' });
    const head = user.commit('Keep it').git('rev-parse', 'HEAD');
    user.write({
      a: `${landedText}mine\n`,
      b: landedText.replaceAll('\n', '\r\n'),
      d: 'd\n',
      'new/mine': 'm\n',
    });
    chmodSync(user.path('c'), 0o600);

    await undo(checkout, landed);

    expect(user.read('a')).toBe(`${TEN_LINES}mine\n`);
    expect(user.read('b')).toBe(TEN_LINES.replaceAll('\n', '\r\n'));
    expect([checkout.disk().c, user.read('d')]).toEqual(['600 c\n', 'd\n']);
    expect([user.has('new/e'), user.read('new/mine')]).toEqual([false, 'm\n']);
    expect(user.git('rev-parse', 'HEAD')).toBe(head);
  });

  it('starts git no more often for many edited files than for one', async () => {
    const runsFor = async (length: number): Promise<number> => {
      const each = (text: string) =>
        Object.fromEntries(Array.from({ length }, (_, n) => [`f${n}`, `${text}${n}\n`]));
      const checkout = await Checkout.of(each(TEN_LINES));
      const landedText = TEN_LINES.replace('one', 'ONE');
      const landed = await checkout.land(each(landedText));
      checkout.user.write(each(`${landedText}mine `));
      const runs = vi.spyOn(checkout.repository, 'gitBytes');
      await undo(checkout, landed);
      expect(checkout.user.read(`f${length - 1}`)).toBe(`${TEN_LINES}mine ${length - 1}\n`);
      return runs.mock.calls.length;
    };
    expect(await runsFor(12)).toBe(await runsFor(1));
  });

  it('changes nothing, and names each file, when later edits overlap the merge', async () => {
    const checkout = await Checkout.of({
      '.gitattributes': '* merge=union\n',
      binary: '\0a',
      clean: 'a\n',
      deleted: 'a\n',
      line: 'a\n',
      moved: 'a\n',
    });
    const edits = { added: 'A\n', binary: '\0A', clean: 'A\n', deleted: null, line: 'A\n', moved: 'A\n' };
    const landed = await checkout.land(edits);
    checkout.user.write({ added: 'A\nmine\n', binary: '\0mine', deleted: 'mine\n', line: 'mine\n' });
    checkout.remove('moved');
    const before = checkout.disk();
    await expect(undo(checkout, landed)).rejects.toMatchObject({
      code: 'conflict',
      details: { files: ['added', 'binary', 'deleted', 'line', 'moved'] },
    });
    expect(checkout.disk()).toEqual(before);
  });

  it('does not put a file back over a folder that the user has filled since', async () => {
    const checkout = await Checkout.of({ a: 'a\n' });
    const landed = await checkout.land({ a: null });
    checkout.user.write({ 'a/mine': 'm\n' });
    await expect(undo(checkout, landed)).rejects.toMatchObject({ details: { files: ['a/mine'] } });
    expect(checkout.user.read('a/mine')).toBe('m\n');
  });
});
