import { existsSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checks, gate, openWindow, read, run, write } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';
import { call } from '../support/scripted-model';

describe('the write tools', () => {
  test("refuse the user's checkout, .., .git, links and both ends of a move", async () => {
    const repository = UserRepository.create({ 'src/a/in.txt': 'in\n', 'src/b/out.txt': 'out\n' });
    const outside = scratchFolder();
    symlinkSync(outside, repository.path('src/a/away'));
    symlinkSync('../b', repository.path('src/a/beside'));
    const w = await openWindow({ repository });
    const attempts = [
      write(repository.path('src/a/new.txt'), 'x'),
      write('../escape.txt', 'x'),
      write('src/a/../b/out.txt', 'x'),
      write('src/a/away/new.txt', 'x'),
      write('src/a/beside/out.txt', 'x'),
      write('src/a/.git/config', 'x'),
      call('move_file', { from: 'src/a/in.txt', to: 'src/b/in.txt' }),
      call('move_file', { from: 'src/b/out.txt', to: 'src/a/out.txt' }),
      call('delete_file', { path: 'src/b/out.txt' }),
    ];
    const task = await w.finish({ scope: ['src/a'] }, attempts, write('src/a/ok.txt', 'ok'));
    expect(task.changedFiles).toEqual(['src/a/ok.txt']);
    expect((await w.results(task))[8]).toContain('request_scope');
    expect(readdirSync(outside)).toEqual([]);
    expect([repository.has('src/a/new.txt'), repository.read('src/b/out.txt')]).toEqual([false, 'out\n']);
  });

  test('keep the mode, a BOM and CRLF, from the edit to the merge', async () => {
    const repository = UserRepository.create({ 'run.sh': '\ufeffone\r\ntwo\r\nthree' });
    repository.git('update-index', '--chmod=+x', 'run.sh');
    repository.git('checkout', 'run.sh');
    const w = await openWindow({ repository, settings: checks('test -x run.sh') });
    const edit = call('edit_file', { path: 'run.sh', oldText: 'one\ntwo', newText: '$&\n2' });
    await w.land(await w.finish({ scope: ['run.sh'] }, edit));
    expect(repository.read('run.sh')).toBe('\ufeff$&\r\n2\r\nthree');
    expect(statSync(repository.path('run.sh')).mode & 0o100).toBe(0o100);
  });
});

describe('a command', () => {
  test('that writes outside the scope is told at once, and the stray change never lands', async () => {
    const w = await openWindow({ files: { 'src/b/x.txt': 'old\n' }, settings: checks('true') });
    const straying =
      'mkdir -p src/a; echo in > src/a/x.txt; echo stray > src/b/x.txt; echo new > src/b/y.txt';
    const task = await w.finish({ scope: ['src/a'] }, run(straying), run('cat src/b/*'));
    const [told, after] = await w.results(task);
    expect(told).toMatch(/src\/b\/x\.txt.*src\/b\/y\.txt/s);
    expect(after).not.toMatch(/stray|new/);
    expect((await w.land(task)).files).toEqual(['src/a/x.txt']);
    expect(w.repository.read('src/b/x.txt')).toBe('old\n');
  });

  test("that goes to the user's own repository with no sandbox is reported to them", async () => {
    const w = await openWindow();
    w.repository.write({ 'README.md': 'Mine.\n' });
    const meddling = `git branch private && cd ${w.repository.root} && git branch sneaky && git stash`;
    await w.finish({ scope: ['README.md'] }, run(meddling));
    expect(w.notices.join()).toMatch(/sneaky.*stash/);
    expect(w.notices.join()).not.toMatch(/private/);
  });

  test("cannot redirect Deputy by rewriting its worktree's .git pointer", async () => {
    const w = await openWindow({ settings: checks('true') });
    const index = w.repository.git('ls-files', '--stage');
    const redirect = `echo "gitdir: ${w.repository.path('.git')}" > .git; echo a > a.txt`;
    const task = await w.finish({ scope: ['a.txt'] }, run(redirect));
    expect(task.changedFiles).toEqual(['a.txt']);
    expect(w.repository.git('ls-files', '--stage')).toBe(index);
    expect(w.repository.git('symbolic-ref', 'HEAD')).toBe('refs/heads/main');
  });

  test('that prints without end is stopped, and its output is cut', async () => {
    const w = await openWindow();
    const [output] = await w.results(await w.finish({ agent: 'investigator' }, run('yes')));
    expect(output!.length).toBeLessThan(70_000);
    expect(output).toMatch(/stopped/i);
  });

  test('of an investigator changes nothing that lasts', async () => {
    const w = await openWindow();
    const task = await w.finish({ agent: 'investigator' }, run('echo x > README.md'));
    expect(task).toMatchObject({ status: 'completed', changedFiles: [] });
    expect(w.repository.git('status', '--porcelain')).toBe('');
  });
});

describe('worktrees', () => {
  test('are made for eight tasks at once while config.lock is held', async () => {
    const w = await openWindow({ settings: { maxParallel: 8 } });
    w.repository.write({ '.git/config.lock': '' });
    const tasks = await Promise.all([...'abcdefgh'].map((name) => w.edit({ [name]: name })));
    expect(tasks.map(({ changedFiles }) => changedFiles.join()).join('')).toBe('abcdefgh');
  });

  test("that cannot be made fail the task with the cause, which never runs in the user's checkout", async () => {
    const w = await openWindow({ files: { '.gitattributes': '*.bin filter=big\n', 'a.bin': 'data' } });
    for (const [key, value] of Object.entries({ clean: 'cat', smudge: 'no-such-lfs', required: 'true' })) {
      w.repository.git('config', `filter.big.${key}`, value);
    }
    const task = await w.finish({ scope: ['a.txt'] }, run('echo ran > a.txt'));
    expect(task).toMatchObject({ status: 'failed', error: expect.stringMatching(/filter/) });
    expect(w.repository.has('a.txt')).toBe(false);
  });

  test('hand out no trace of an earlier task', async () => {
    const w = await openWindow({ files: { 'a.txt': 'a\n', 'b.txt': 'b\n', '.gitignore': 'out\n' } });
    const litter =
      'mkdir out; echo x > out/x; git update-index --skip-worktree b.txt; echo hid > b.txt; echo 1 > a.txt; echo t > $TMPDIR/left; pwd';
    const first = await w.finish({ scope: ['a.txt'] }, run(litter));
    await w.engine.gate.discard(first.id);
    await w.engine.idle();
    const second = await w.finish({ agent: 'investigator' }, run('ls -A . $TMPDIR; cat a.txt b.txt; pwd'));
    const [seen] = await w.results(second);
    expect(seen).toContain(first.worktree);
    expect(seen).toContain('a\nb\n');
    expect(seen).not.toMatch(/^(out|left)$/m);
  });

  test("are removed without touching a link's target", async () => {
    const w = await openWindow({ files: { '.gitignore': 'link\n', 'mine/keep.txt': 'keep\n' } });
    const task = await w.finish(
      { scope: ['a.txt'] },
      run(`ln -s ${w.repository.path('mine')} link; echo a > a.txt`),
    );
    await w.engine.gate.discard(task.id);
    await w.engine.idle();
    await w.engine.upkeep.cleanUp();
    expect(existsSync(task.worktree!)).toBe(false);
    expect(w.repository.read('mine/keep.txt')).toBe('keep\n');
  });

  test('of thirty tasks that leave build output are reclaimed, and their disk use is shown', async () => {
    const w = await openWindow({ files: { '.gitignore': 'out\n' }, settings: { maxParallel: 12 } });
    const building = run('mkdir out && head -c 1000000 /dev/zero > out/big');
    await Promise.all(Array.from({ length: 30 }, () => w.finish({ agent: 'investigator' }, building)));
    await w.engine.idle();
    expect(w.repository.git('worktree', 'list').split('\n').length).toBeLessThanOrEqual(1 + 8);
    expect(await w.engine.upkeep.diskUse()).toBeGreaterThan(0);
    expect(await w.engine.upkeep.diskUse()).toBeLessThan(9_000_000);
    await w.engine.upkeep.cleanUp();
    expect(w.repository.git('worktree', 'list').split('\n')).toHaveLength(1);
  });

  test('in use, or holding a result, are kept by Clean Up, as is one that the user made', async () => {
    const w = await openWindow({ settings: checks('true') });
    const own = join(scratchFolder(), 'own');
    w.repository.git('worktree', 'add', '--detach', own);
    const [open, visited] = [await w.edit({ 'a.txt': 'a' }), await w.edit({ 'b.txt': 'b' })];
    const path = await w.engine.gate.visitWorktree(visited.id);
    w.editor.open = [path];
    await w.engine.gate.discard(visited.id);
    expect((await w.engine.upkeep.cleanUp()).kept.map((each) => each.path)).toEqual([path]);
    expect([existsSync(own), existsSync(path)]).toEqual([true, true]);
    expect((await w.land(open)).files).toEqual(['a.txt']);
  });

  test('take edits made by hand into the result, and refuse those outside its scope', async () => {
    const w = await openWindow({ settings: checks('true') });
    const task = await w.edit({ 'a.txt': 'child\n' });
    await w.engine.gate.verify([task.id]);
    const worktree = new UserRepository(await w.engine.gate.visitWorktree(task.id));
    worktree.write({ 'a.txt': 'by hand\n', 'b.txt': 'stray\n' });
    await expect(w.engine.gate.merge([task.id], { override: 'Sure.' })).rejects.toMatchObject({
      code: 'out-of-scope',
    });
    rmSync(worktree.path('b.txt'));
    await expect(w.engine.gate.merge([task.id])).rejects.toThrow(/verif/i);
    await w.land(task);
    expect(w.repository.read('a.txt')).toBe('by hand\n');
  });

  test('deleted by hand, and a pruning gc, cost a finished task nothing', async () => {
    const w = await openWindow({ settings: checks('true') });
    const task = await w.edit({ 'a.txt': 'a\n' });
    rmSync(task.worktree!, { recursive: true });
    w.repository.git('gc', '--prune=now', '-q');
    const next = await w.ended(
      await w.engine.runs.followUp(task.id, w.job(read('a.txt'), write('a.txt', 'b\n'))),
    );
    expect(await w.results(next)).toContain('1\ta');
    await w.land(next);
    expect(w.repository.read('a.txt')).toBe('b\n');
  });

  test('deleted under a running task end it with a clear message', async () => {
    const w = await openWindow();
    const held = gate(write('b.txt', 'b'));
    const task = await w.start({ scope: ['*.txt'] }, write('a.txt', 'a'), held.round);
    await held.reached;
    rmSync(w.now(task).worktree!, { recursive: true });
    held.open();
    expect(await w.ended(task)).toMatchObject({ status: 'failed', error: expect.stringMatching(/worktree/) });
    expect((await w.edit({ 'c.md': 'c' })).status).toBe('completed');
  });
});

describe('awkward files', () => {
  test('are read in part or refused, and never corrupted', async () => {
    const latin = Buffer.from('caf\xe9 one\n', 'latin1');
    const w = await openWindow({
      files: {
        'a.bin': Buffer.from([0, 1, 2]),
        'min.js': 'x'.repeat(3_000_000),
        'latin.txt': latin,
        'huge.txt': Buffer.alloc(100 * 2 ** 20, 'a\n'),
      },
      settings: checks('true'),
    });
    const task = await w.finish(
      { scope: ['latin.txt'] },
      [read('a.bin'), read('min.js'), read('huge.txt'), call('search', { pattern: 'xxx', glob: '*.js' })],
      call('edit_file', { path: 'latin.txt', oldText: 'one', newText: 'two' }),
    );
    const results = await w.results(task);
    expect(results[0]).toMatch(/binary/);
    expect(results[2]).toMatch(/10 MB/);
    expect(Math.max(...results.map(({ length }) => length))).toBeLessThan(41_000);
    expect(w.repository.git('show', `${w.engine.tasks.find(task.id)!.result!.commit}:latin.txt`)).toBe(
      'caf\ufffd two',
    );
    expect(
      w.repository.git('cat-file', '-s', `${w.engine.tasks.find(task.id)!.result!.commit}:latin.txt`),
    ).toBe('9');
  });
});
