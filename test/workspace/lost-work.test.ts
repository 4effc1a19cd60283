import { execSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Checkout, TEN_LINES } from '../git/checkout';
import { checks, gate, openWindow, run, write } from '../support/engine';
import type { TestWindow } from '../support/engine';
import { UserRepository } from '../support/repository';
import { call, report } from '../support/scripted-model';

/** What each pinned commit below the name holds in one file. */
function pinned({ repository }: TestWindow, name: string, file: string): string[] {
  const commits = repository.git('for-each-ref', '--format=%(objectname)', `refs/deputy/tasks/${name}`);
  return commits
    .split('\n')
    .filter((commit) => repository.git('ls-tree', commit, file))
    .map((commit) => repository.git('show', `${commit}:${file}`))
    .sort();
}

describe('a finished result', () => {
  const files = { 'in/a': 'a\n', 'in/b': 'b\n', 'in/c': 'c\n', 'out/d': 'd\n' };

  test('outlasts an emptied worktree until a person chooses, and every version of it is kept', async () => {
    const w = await openWindow({ files, settings: checks('true') });
    const { id, worktree = '' } = await w.finish({ scope: ['in'] }, write('in/a', 'child\n'));
    const byHand = (command: string) => execSync(command, { cwd: worktree, encoding: 'utf8' });

    byHand('rm -rf ./*');
    expect((await w.engine.gate.verify([id])).result).toBe('passed');
    expect(w.now({ id }).changedFiles).toEqual(['in/a']);
    expect(w.engine.tasks.find(id)?.notices.join()).toMatch(/4 files .* deleted/);

    // A follow-up needs the files, so they are put back.
    const next = await w.ended(await w.engine.runs.followUp(id, w.job(run('cat in/* out/*'))));
    expect((await w.results(next)).join()).toContain('child\nb\nc\nd');

    byHand('rm in/b; echo hand > in/a');
    await w.engine.gate.preview([next.id]);
    expect(w.now(next).changedFiles).toEqual(['in/a', 'in/b']);
    w.repository.git('gc', '-q', '--prune=now');
    expect(pinned(w, `${next.id}/versions`, 'in/a')).toEqual(['child', 'hand']);
  });

  test('takes many deletions when told to, and a new version on a new base', async () => {
    const w = await openWindow({ files, settings: checks('true') });
    const task = await w.finish({ scope: ['in'] }, write('in/new', 'new\n'));
    const { worktrees } = w.engine['parts'];
    rmSync(`${task.worktree}/in`, { recursive: true });
    expect((await worktrees.recapture(task.id)).result?.heldDeletions).toBe(4);
    await worktrees.settleDeletions(task.id, 'take');
    expect(w.now(task).changedFiles).toEqual(['in/a', 'in/b', 'in/c']);

    const checkout = await Checkout.of(w.repository.write({ 'in/a': 'mine\n', 'out/d': 'mine\n' }));
    const { commit: base } = await checkout.snapshot();
    const version = (edits: Record<string, string>) =>
      worktrees.recordVersion(task.id, { tree: checkout.edit(base, edits), base, why: 'Resolved.' });
    await expect(version({ 'out/d': 'x' })).rejects.toMatchObject({ code: 'out-of-scope' });
    await version({ 'in/a': 'both\n' });
    const worktree = new UserRepository(task.worktree ?? '');
    expect(['in/a', 'in/b', 'out/d'].map((file) => worktree.read(file))).toEqual(['both\n', 'b\n', 'mine\n']);
    expect((await w.land(task)).files).toEqual(['in/a']);
    expect(w.repository.read('in/a')).toBe('both\n');
  });
});

describe('a command', () => {
  test('that moves files out of the scope leaves them where they were, and other deletions stand', async () => {
    const text = (name: string) => TEN_LINES.replaceAll('\n', ` ${name.repeat(20)}\n`);
    const start = Object.fromEntries([...'abcd'].map((name) => [`in/${name}`, text(name)]));
    const w = await openWindow({ files: { ...start, 'lib/old': 'old\n' }, settings: checks('true') });
    const task = await w.finish(
      { scope: ['in'] },
      [write('in/new', 'new\n'), call('edit_file', { path: 'in/b', oldText: 'one', newText: '1' })],
      run('mv in/a lib/a; mv in/b lib/old; echo more >> lib/old; mv in/new lib/other; rm in/c; mv in/d in/e'),
    );
    expect((await w.results(task))[2]).toMatch(/put back: in\/a, in\/b, in\/new\./);
    expect((await w.land(task)).files).toEqual(['in/b', 'in/c', 'in/d', 'in/e', 'in/new']);
    expect(['in/a', 'in/b'].map((file) => w.repository.read(file))).toEqual([
      text('a'),
      text('b').replace('one', '1'),
    ]);
  });

  test('that leaves a large stray file has it kept, or is told that it was deleted', async () => {
    const w = await openWindow();
    const task = await w.finish(
      { scope: ['a'] },
      run('truncate -s 11M large; truncate -s 101M huge; touch a'),
    );
    const [told] = await w.results(task);
    expect(told).toMatch(/set aside: large\./);
    expect(told).toMatch(/deleted: huge\./);
    const ref = w.repository.git('for-each-ref', '--format=%(refname)', 'refs/deputy/tasks/*/set-aside-*');
    expect(w.repository.git('cat-file', '-s', `${ref}:large`)).toBe(String(11 * 2 ** 20));
  });
});

test('a task whose worktree is deleted as it runs fails, and frees its scope to be run again', async () => {
  const w = await openWindow();
  for (const last of [write('b.txt', 'b'), report('Done.')]) {
    const held = gate(last);
    const task = await w.start({ scope: ['*.txt'] }, write('a.txt', 'a'), held.round);
    await held.reached;
    const { worktree = '' } = w.now(task);
    rmSync(worktree, { recursive: true });
    held.open();
    const { status, error } = await w.ended(task);
    expect([status, existsSync(worktree)]).toEqual(['failed', false]);
    expect(error).toMatch(/^[^\n]*was deleted[^\n]*Run the task again\.$/);
  }
  expect((await w.edit({ 'a.txt': 'a' })).status).toBe('completed');
});
