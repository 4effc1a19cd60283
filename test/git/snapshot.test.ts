import {
  chmodSync,
  mkdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { describe, expect, it } from 'vitest';
import { pin } from '../../src/git/core/refs';
import { Snapshots } from '../../src/git/snapshots/snapshot';
import { scratchFolder, UserRepository } from '../support/repository';
import { addSubmodule, Checkout, emptyRepository } from './checkout';

describe('a snapshot', () => {
  it('holds what "git add -A" would, and writes nothing of the user\'s', async () => {
    const files = {
      a: 'a',
      gone: 'g',
      file: 'f',
      'dir/x': 'x',
      'linked/y': 'y',
      run: 'r',
      '.gitignore': '*.log',
    };
    const checkout = await Checkout.of(files);
    const { user } = checkout;
    user.write({ a: 'staged', 'forced.log': 'f' }).git('add', '-f', 'a', 'forced.log');
    user.write({ intended: 'i', 'intended empty': '' }).git('add', '-N', 'intended', 'intended empty');
    for (const path of ['gone', 'file', 'dir', 'linked']) checkout.remove(path);
    user.write({ a: 'unstaged', 'file/z': 'z', dir: 'd', 'é "n"\n*': 'odd', 'ignored.log': 'no' });
    symlinkSync('file', user.path('linked'));
    chmodSync(user.path('run'), 0o755);
    const state = () => [
      readFileSync(user.path('.git/index')),
      user.read('.git/config'),
      user.git('show-ref'),
    ];
    const before = state();

    const snapshot = await checkout.snapshot();

    expect(state()).toEqual(before);
    user.git('add', '-A');
    const head = user.git('rev-parse', 'HEAD');
    expect(snapshot).toMatchObject({ tree: user.git('write-tree'), head, branch: 'main', leftOut: [] });
    expect(user.git('log', '-1', '--format=%an %P', snapshot.commit)).toBe(`Deputy ${head}`);
  });

  it.runIf(process.platform === 'linux')('holds a file whose name is not UTF-8', async () => {
    const checkout = await Checkout.of({ a: '' });
    writeFileSync(Buffer.concat([Buffer.from(checkout.user.path('caf')), Buffer.from([0xe9])]), 'x');
    const { tree } = await checkout.snapshot();
    expect(checkout.user.git('ls-tree', '--name-only', tree)).toBe('a\n"caf\\351"');
  });

  it('sees an edit of the same size made in the instant that the index was written', async () => {
    const checkout = await Checkout.of({ a: 'old' });
    const { user } = checkout;
    const backdate = (file: string) => utimesSync(user.path(file), 1e9, 1e9);
    user.git('config', 'core.trustCtime', 'false');
    backdate('a');
    user.git('add', 'a');
    user.write({ a: 'new' });
    ['a', '.git/index'].forEach(backdate);
    expect(checkout.show((await checkout.snapshot()).tree, 'a')).toBe('new');
  });

  it('sees edits behind assume-unchanged and skip-worktree, and leaves the marks', async () => {
    const checkout = await Checkout.of({ assumed: 'a', both: 'b', skipped: 's' });
    const { user } = checkout;
    user.git('update-index', '--assume-unchanged', 'assumed', 'both');
    user.git('update-index', '--skip-worktree', 'skipped', 'both');
    user.write({ assumed: 'edit', both: 'edit', skipped: 'edit' });
    const { tree } = await checkout.snapshot();
    expect(checkout.files(tree).map((file) => checkout.show(tree, file))).toEqual(['edit', 'edit', 'edit']);
    expect(user.git('ls-files', '-v')).toBe('h assumed\ns both\nS skipped');
  });

  it('leaves out, and names, nested repositories and large untracked files', async () => {
    const checkout = await Checkout.of({ tracked: '' });
    const large = Buffer.alloc(10 * 2 ** 20 + 1);
    checkout.user.write({ tracked: large, 'dümp.bin': large });
    renameSync(UserRepository.create().root, checkout.user.path('clone'));
    const { tree, leftOut } = await checkout.snapshot();
    expect(leftOut).toEqual([
      { path: 'clone', reason: 'a nested repository' },
      { path: 'dümp.bin', reason: 'untracked and larger than 10 MB' },
    ]);
    expect(checkout.files(tree)).toEqual(['tracked']);
    expect(checkout.user.git('cat-file', '-s', `${tree}:tracked`)).toBe(String(large.length));
  });

  it('runs no hook, and works while the index and the config are locked', async () => {
    const checkout = await Checkout.of({ a: 'a' });
    const { user } = checkout;
    for (const hook of ['post-index-change', 'reference-transaction'])
      checkout.script(`.git/hooks/${hook}`, '> ran');
    user.git('config', 'core.fsmonitor', checkout.script('.git/monitor', '> ran'));
    user.write({ a: 'edit', '.git/index.lock': '', '.git/config.lock': '' });
    const { commit } = await checkout.snapshot();
    await pin(checkout.repository, { base: commit });
    expect([checkout.show(commit, 'a'), user.has('ran')]).toEqual(['edit', false]);
  });

  it('is shared by calls made together, and fresh for a later one', async () => {
    const checkout = await Checkout.of({ a: 'a' });
    const snapshots = new Snapshots(checkout.repository);
    const [first, second] = await Promise.all([snapshots.take(), snapshots.take()]);
    expect(second).toBe(first);
    checkout.user.write({ a: 'later' });
    expect(checkout.show((await snapshots.take()).tree, 'a')).toBe('later');
  });

  it('fails with the cause when a required filter is missing', async () => {
    const checkout = await Checkout.of({ '.gitattributes': '*.big filter=large\n' });
    checkout.user.write({ 'a.big': 'x' }).git('config', 'filter.large.required', 'true');
    await expect(checkout.snapshot()).rejects.toThrow(/a\.big.*large/);
  });
});

describe('a snapshot of an unusual repository', () => {
  it('works with no commit yet', async () => {
    const checkout = await Checkout.of(emptyRepository().write({ a: 'a' }));
    const snapshot = await checkout.snapshot();
    expect([snapshot.head, snapshot.branch, checkout.files(snapshot.commit)]).toEqual([
      undefined,
      'main',
      ['a'],
    ]);
  });

  it('works on the detached HEAD of a rebase that has stopped at conflicts', async () => {
    const checkout = await Checkout.of({ a: 'base\n', b: 'base\n' });
    const { user } = checkout;
    user.git('branch', 'side');
    user.write({ a: 'main\n', b: 'main\n' }).commit('Main').git('switch', '-q', 'side');
    user.write({ a: 'side\n', b: 'side\n' }).commit('Side');
    expect(() => user.git('rebase', 'main')).toThrow();
    checkout.remove('b');
    const { tree, branch } = await checkout.snapshot();
    expect([branch, checkout.files(tree)]).toEqual([undefined, ['a']]);
    expect(checkout.show(tree, 'a')).toContain('<<<<<<<');
    expect(user.git('status', '--short')).toBe('UU a\nUU b');
  });

  it.each(['--sparse-index', '--no-sparse-index'])(
    'keeps what a shallow clone with %s leaves off disk',
    async (flag) => {
      const origin = UserRepository.create({ 'in/a': 'a', 'out/b': 'b' }).commit('Second');
      const user = new UserRepository(scratchFolder());
      user.git('clone', '-q', '--depth=1', `file://${origin.root}`, '.');
      user.git('sparse-checkout', 'set', flag, 'in');
      const checkout = await Checkout.of(user.write({ 'in/a': 'edit', 'out/new': 'n' }));
      const { tree } = await checkout.snapshot();
      expect([checkout.files(tree), checkout.show(tree, 'in/a')]).toEqual([
        ['in/a', 'out/b', 'out/new'],
        'edit',
      ]);
    },
  );

  it("reads a linked worktree's own split index", async () => {
    const main = UserRepository.create({ '.gitignore': '*.log' });
    const linked = new UserRepository(scratchFolder());
    main.git('worktree', 'add', '-q', '-b', 'side', linked.root);
    linked.git('config', 'core.splitIndex', 'true');
    linked.write({ 'forced.log': 'f' }).git('add', '-f', 'forced.log');
    const checkout = await Checkout.of(linked.write({ new: 'n' }));
    const { tree, branch } = await checkout.snapshot();
    expect([branch, checkout.files(tree)]).toEqual(['side', ['.gitignore', 'forced.log', 'new']]);
  });

  it("records a submodule's commit, also where it is not checked out", async () => {
    const checkout = await Checkout.of({ a: '' });
    addSubmodule(checkout.user, 'lib');
    const recorded = checkout.user.git('rev-parse', 'HEAD:lib');
    const moved = new UserRepository(checkout.user.path('lib')).commit('Move on').git('rev-parse', 'HEAD');
    const inSnapshot = async () => checkout.user.git('rev-parse', `${(await checkout.snapshot()).tree}:lib`);
    expect(await inSnapshot()).toBe(moved);
    checkout.remove('lib');
    mkdirSync(checkout.user.path('lib'));
    expect(await inSnapshot()).toBe(recorded);
  });
});
