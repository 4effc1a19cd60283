import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { applyLanding, prepareLanding } from '../../src/git/landing/landing';
import { makeCommits, planCommits, type CommitPlan } from '../../src/git/landing/user-commit';
import { Checkout, emptyRepository, TEN_LINES, type Edits } from './checkout';

/** Plans one commit for each message, then lands them all. */
async function planAndLand(checkout: Checkout, tasks: Record<string, Edits>): Promise<CommitPlan> {
  const { repository } = checkout;
  const from = (await checkout.snapshot()).tree;
  let to = from;
  const steps = Object.entries(tasks).map(([message, edits]) => ({
    message,
    from: to,
    to: (to = checkout.edit(to, edits)),
  }));
  const plan = await planCommits(repository, steps);
  await applyLanding(repository, await prepareLanding(repository, { id: 'merge', from, to }));
  return plan;
}

async function mergeAndCommit(checkout: Checkout, tasks: Record<string, Edits>, timeoutSeconds?: number) {
  return makeCommits(checkout.repository, await planAndLand(checkout, tasks), { timeoutSeconds });
}

describe('merge and commit', () => {
  it("makes one commit a task, as the user, and keeps the user's staged and unstaged lines out of it", async () => {
    const checkout = await Checkout.of({ a: TEN_LINES, b: 'b\n' });
    const { user } = checkout;
    const staged = TEN_LINES.replace('five', 'staged');
    const onDisk = staged.replace('ten', 'unstaged');
    user.write({ a: staged }).git('add', 'a');
    user.write({ a: onDisk, notes: 'n\n', intended: 'i\n' }).git('add', '-N', 'intended');
    user.git('config', 'commit.cleanup', 'strip');

    const outcome = await mergeAndCommit(checkout, {
      '--amend $(first)\n\n#12 stays': { a: onDisk.replace('one', 'ONE') },
      Second: { b: null, 'b/c': 'c\n' },
    });

    const commits = user.git('rev-list', '--reverse', '-2', 'HEAD').split('\n');
    expect(outcome).toEqual({ commits, changedByHooks: [] });
    expect(user.git('log', '-1', '--format=%an %cn %B', 'HEAD~')).toBe(
      'Test Test --amend $(first)\n\n#12 stays',
    );
    expect([checkout.files('HEAD~'), checkout.files('HEAD')]).toEqual([
      ['a', 'b'],
      ['a', 'b/c'],
    ]);
    expect(checkout.show('HEAD', 'a')).toBe(TEN_LINES.replace('one', 'ONE').trimEnd());
    expect(checkout.show('', 'a')).toBe(staged.replace('one', 'ONE').trimEnd());
    expect(user.git('status', '--short')).toBe('MM a\n A intended\n?? notes');
  });

  it('makes the first commit of a repository', async () => {
    const checkout = await Checkout.of(emptyRepository().write({ mine: 'm\n' }));
    expect((await mergeAndCommit(checkout, { First: { a: 'a\n' } })).commits).toHaveLength(1);
    expect([checkout.files('main'), checkout.user.git('status', '--short')]).toEqual([['a'], '?? mine']);
  });

  it('commits on a detached HEAD in a sparse checkout, which stays sparse', async () => {
    const checkout = await Checkout.of({ 'in/a': 'a\n', 'out/b': 'b\n' });
    const { user } = checkout;
    user.git('sparse-checkout', 'set', '--sparse-index', 'in');
    user.git('switch', '-q', '--detach');
    await mergeAndCommit(checkout, { Change: { 'in/a': 'A\n' } });
    expect([checkout.show('HEAD', 'in/a'), checkout.show('main', 'in/a')]).toEqual(['A', 'a']);
    expect([checkout.files('HEAD'), user.git('status', '--short')]).toEqual([['in/a', 'out/b'], '']);
  });

  it('reports a hook that refuses in silence, and leaves the change unstaged', async () => {
    const checkout = await Checkout.of({ a: 'a\n', b: 'b\n', c: 'c\n' });
    checkout.user.write({ c: 'staged\n' }).git('add', 'c');
    checkout.script('.git/hooks/pre-commit', 'git diff --cached --quiet -- b');
    const outcome = await mergeAndCommit(checkout, { First: { a: 'A\n' }, Second: { b: 'B\n' } });
    expect(outcome.problem).toMatch(/1 of 2 commits.*code 1.*hook/);
    expect(outcome.commits).toEqual([checkout.user.git('rev-parse', 'HEAD')]);
    expect([checkout.user.read('b'), checkout.user.git('status', '--short')]).toEqual(['B\n', ' M b\nM  c']);
  });

  it('names what a hook changed, and does not leave the index ready to revert it', async () => {
    const checkout = await Checkout.of({ a: 'a\n', b: 'b\n' });
    checkout.script('.git/hooks/pre-commit', 'echo made > made; git add made; echo unstaged >> b');
    const outcome = await mergeAndCommit(checkout, { Change: { a: 'A\n', b: 'B\n' } });
    expect([outcome.changedByHooks.sort(), outcome.problem]).toEqual([['b', 'made'], undefined]);
    expect(checkout.user.git('status', '--short')).toBe(' M b');
  });

  it('stops a signer that blocks, which nothing before the commit waits for', async () => {
    const checkout = await Checkout.of({ a: 'a\n' });
    const { user } = checkout;
    user.git(
      'config',
      'gpg.program',
      checkout.script('.git/signer', 'echo $$ > .git/signer.pid; exec sleep 600'),
    );
    user.git('config', 'commit.gpgSign', 'true');
    const plan = await planAndLand(checkout, { Change: { a: 'A\n' } });
    expect(user.has('.git/signer.pid')).toBe(false);

    const outcome = await makeCommits(checkout.repository, plan, { timeoutSeconds: 1.5 });

    expect(outcome).toMatchObject({
      commits: [],
      problem: expect.stringMatching(/not committed.*signing program/),
    });
    const state = spawnSync('ps', ['-o', 'stat=', '-p', user.read('.git/signer.pid').trim()], {
      encoding: 'utf8',
    });
    expect(state.stdout.trim()).toMatch(/^(Z|$)/);
    expect(user.git('status', '--short')).toBe(' M a');
    expect(readdirSync(user.path('.git')).join()).not.toContain('.lock');
  });

  it('commits nothing while the index is locked, or once HEAD has moved', async () => {
    const checkout = await Checkout.of({ a: 'a\n' });
    const { user, repository } = checkout;
    const plan = await planAndLand(checkout, { Change: { a: 'A\n' } });
    user.write({ '.git/index.lock': '' });
    expect(await makeCommits(repository, plan)).toMatchObject({
      commits: [],
      problem: expect.stringContaining('index.lock'),
    });
    checkout.remove('.git/index.lock');
    user.git('commit', '-q', '--allow-empty', '-m', 'Mine');
    expect((await makeCommits(repository, plan)).problem).toContain('HEAD moved');
    expect([user.git('log', '--format=%s'), user.git('status', '--short')]).toEqual(['Mine\nStart', ' M a']);
  });
});

describe('merge and commit is refused beforehand', () => {
  const cases: [string, (checkout: Checkout) => unknown, Edits, RegExp][] = [
    [
      'on a line that is not committed',
      ({ user }) => user.write({ a: 'mine\n' }),
      { a: 'A\n' },
      /to a cannot/,
    ],
    ['on an untracked file', ({ user }) => user.write({ u: 'mine\n' }), { u: 'U\n' }, /to u cannot/],
    [
      'on a line that is staged otherwise',
      ({ user }) => [user.write({ a: 'staged\n' }).git('add', 'a'), user.write({ a: TEN_LINES })],
      { a: 'A\n' },
      /to a cannot/,
    ],
    ['across a rename', ({ user }) => user.git('mv', 'a', 'b'), { b: `${TEN_LINES}B\n` }, /to a cannot/],
    [
      'on a hidden file',
      ({ user }) => user.git('update-index', '--skip-worktree', 'a'),
      { a: 'A\n' },
      /overlook/,
    ],
    ['with no identity', ({ user }) => user.git('config', 'user.name', ''), { a: 'A\n' }, /user\.name/],
    [
      'during a rebase',
      ({ user }) => expect(() => user.git('rebase', '--root', '--exec', 'false')).toThrow(),
      { a: 'A\n' },
      /rebase is in progress/,
    ],
  ];

  it.each(cases)('%s', async (_, arrange, edits, words) => {
    const checkout = await Checkout.of({ a: TEN_LINES });
    arrange(checkout);
    const before = [checkout.disk(), checkout.user.git('ls-files', '-sv')];
    await expect(planAndLand(checkout, { Change: edits })).rejects.toMatchObject({
      details: { remedy: 'plain-merge' },
      message: expect.stringMatching(words),
    });
    expect([checkout.disk(), checkout.user.git('ls-files', '-sv')]).toEqual(before);
  });
});
