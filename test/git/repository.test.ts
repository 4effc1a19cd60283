import { symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import type { CommitId, RepoPath } from '../../src/git/core/ids';
import { findStateDir } from '../../src/git/core/locate';
import { listPins, pin, unpin } from '../../src/git/core/refs';
import { Repository } from '../../src/git/core/repository';
import { requireSupportedGit } from '../../src/git/core/version';
import { scratchFolder, UserRepository } from '../support/repository';
import { Checkout, emptyRepository } from './checkout';

afterEach(() => vi.unstubAllEnvs());

describe('opening a repository', () => {
  it('finds the same place through a link, from a package, and despite an inherited GIT_DIR', async () => {
    const user = UserRepository.create({ 'packages/é a/x': '' });
    const link = join(scratchFolder(), 'link');
    symlinkSync(user.path('packages/é a'), link);
    vi.stubEnv('GIT_DIR', emptyRepository().path('.git'));
    const stateDir = user.path('.git/deputy');
    expect(await Repository.open(link)).toMatchObject({ root: user.root, prefix: 'packages/é a/', stateDir });
    expect(await findStateDir(link)).toBe(stateDir);
  });

  it('shares its state with a linked worktree', async () => {
    const [user, linked] = [UserRepository.create(), scratchFolder()];
    user.git('worktree', 'add', '-q', '--detach', linked);
    expect((await Repository.open(linked)).stateDir).toBe(user.path('.git/deputy'));
    expect(await findStateDir(linked)).toBe(user.path('.git/deputy'));
  });

  it('says why not for a plain folder, a bare repository, a missing git and an old git', async () => {
    const refusal = (words: string) => ({ code: 'no-repository', message: expect.stringContaining(words) });
    const plain = scratchFolder();
    await expect(Repository.open(plain)).rejects.toMatchObject(refusal('git init'));
    expect(await findStateDir(plain)).toBeUndefined();
    await expect(Repository.open(emptyRepository('--bare').root)).rejects.toMatchObject(refusal('bare'));
    vi.stubEnv('PATH', plain);
    await expect(Repository.open(plain)).rejects.toMatchObject(refusal('Git was not found'));
    expect(() => requireSupportedGit('git version 2.37.1 (Apple Git-137.1)')).toThrow(
      /2\.38 or later.*2\.37\.1/,
    );
    expect(() => requireSupportedGit('git version 2.38.0.windows.1')).not.toThrow();
  });

  it('takes a silent failure of git for a failure', async () => {
    const { repository } = await Checkout.of({ a: '' });
    const args = ['rev-parse', '--quiet', '--verify', 'missing'];
    await expect(repository.git(args)).rejects.toThrow('git rev-parse failed: exit code 1');
    expect(await repository.git(args, { allowExit: [1] })).toEqual({ stdout: '', exitCode: 1 });
  });
});

describe('reading a commit', () => {
  it('gives exact bytes to many readers at once, follows no link, and refuses a huge file', async () => {
    const large = Buffer.alloc(300_000, 'line\n\0');
    const user = UserRepository.create({
      'd/é b': 'text',
      empty: '',
      large,
      huge: Buffer.alloc(11 * 2 ** 20),
    });
    symlinkSync('d', user.path('link'));
    const checkout = await Checkout.of(user);
    const tree = checkout.repository.tree((await checkout.snapshot()).commit);
    const paths = ['large', 'd/é b', 'empty', 'link', 'link/é b', 'd', 'missing'] as RepoPath[];
    const read = (await Promise.all(paths.map((path) => tree.read(path)))).map((bytes) => bytes?.toString());
    expect(read).toEqual([large.toString(), 'text', '', 'd', undefined, undefined, undefined]);
    expect(await tree.entry('link' as RepoPath)).toEqual({ kind: 'link', mode: '120000', size: 1 });
    expect(await tree.list()).toEqual(['d/é b', 'empty', 'huge', 'large', 'link']);
    await expect(tree.read('huge' as RepoPath)).rejects.toMatchObject({ code: 'limit-exceeded' });
  });
});

describe('pins', () => {
  it('keep a snapshot through "git gc --prune=now" until they are removed', async () => {
    const checkout = await Checkout.of({ a: 'a', b: 'b' });
    const { user, repository } = checkout;
    user.write({ a: 'uncommitted' });
    const { commit, head } = await checkout.snapshot();
    await pin(repository, { 'tasks/1/base': commit, 'tasks/10/base': head! });
    await repository.tree(commit).read('b' as RepoPath);
    user.git('gc', '-q', '--prune=now');
    expect(String(await repository.tree(commit).read('a' as RepoPath))).toBe('uncommitted');

    await unpin(repository, ['tasks/1']);
    expect(await listPins(repository)).toEqual(['tasks/10/base']);
    user.git('gc', '-q', '--prune=now');
    expect(() => user.git('cat-file', '-e', commit)).toThrow();
  });

  it('take effect in order, and fail only for the caller at fault', async () => {
    const { user, repository } = await Checkout.of({ a: '' });
    const head = user.git('rev-parse', 'HEAD') as CommitId;
    const outcomes = await Promise.allSettled([
      pin(repository, { first: head, second: head }),
      pin(repository, { missing: '1'.repeat(40) as CommitId }),
      pin(repository, { '../heads/main': head }),
      unpin(repository, ['first', 'second']),
      pin(repository, { second: head }),
    ]);
    expect(outcomes.map(({ status }) => status === 'fulfilled')).toEqual([true, false, false, true, true]);
    expect(await listPins(repository)).toEqual(['second']);
  });

  it('get past a lock that a killed process left', async () => {
    const { user, repository } = await Checkout.of({ a: '' });
    utimesSync(user.write({ '.git/refs/deputy/x.lock': '' }).path('.git/refs/deputy/x.lock'), 1e9, 1e9);
    await pin(repository, { x: user.git('rev-parse', 'HEAD') as CommitId });
    expect(await listPins(repository)).toEqual(['x']);
  });
});
