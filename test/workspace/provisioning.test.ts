import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { addSubmodule } from '../git/checkout';
import { checks, openWindow, read, run, write } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';

describe('set-up and .worktreeinclude', () => {
  test('provide what the checks need, and none of it enters a result or reaches back', async () => {
    const w = await openWindow({
      files: { '.gitignore': '.env\nnode_modules\n', '.worktreeinclude': '\ufeff.env\r\n' },
      settings: {
        ...checks('grep -q KEY .env && test -f node_modules/dep'),
        worktree: { setup: 'mkdir -p node_modules && touch node_modules/dep' },
      },
    });
    w.repository.write({ '.env': 'KEY=1\n' });
    const task = await w.finish(
      { scope: ['**'] },
      run('cat .env node_modules/dep && echo changed > .env && echo a > a.txt'),
    );
    expect((await w.results(task))[0]).toContain('KEY=1');
    expect((await w.land(task)).files).toEqual(['a.txt']);
    expect(w.repository.read('.env')).toBe('KEY=1\n');
  });

  test('run only when needed, and again only when the lockfile changes', async () => {
    const tally = join(scratchFolder(), 'tally');
    const runs = () => readFileSync(tally, { encoding: 'utf8', flag: 'a+' }).length;
    const w = await openWindow({
      files: { 'package-lock.json': '{}', '.gitignore': 'node_modules\n' },
      settings: { ...checks('true'), worktree: { setup: `mkdir -p node_modules; printf x >> ${tally}` } },
    });
    const edit = (file: string) => w.edit({ [file]: 'x' }, { approvals: 'decline' });
    const task = await edit('a.txt');
    expect(runs()).toBe(0);
    await w.land(task);
    await w.land(await edit('b.txt'));
    expect(runs()).toBe(1);
    w.repository.write({ 'package-lock.json': '{ }' });
    await w.land(await edit('c.txt'));
    expect(runs()).toBe(2);
  });

  test('that fails is told apart from a failed check', async () => {
    const w = await openWindow({
      settings: { ...checks('true'), worktree: { setup: 'echo no registry; exit 1' } },
    });
    const verdict = await w.engine.gate.verify([(await w.edit({ 'a.txt': 'a' })).id]);
    expect(verdict).toMatchObject({ result: 'setup-failed', culprits: [] });
    expect(verdict.checks[0]!.output).toContain('no registry');
  });

  test('are proposed from manifests, nested ones too', async () => {
    const w = await openWindow({
      files: {
        'package.json': '\ufeff{"scripts":{"test":"vitest"}}',
        'pnpm-lock.yaml': '',
        'api/pyproject.toml': '[tool.pytest.ini_options]\n',
        'api/uv.lock': '',
        'cli/Cargo.toml': '[package]\n',
        'svc/go.mod': 'module svc\n',
      },
    });
    const { checks: found, setup } = await w.engine.gate.proposals();
    const commands = found.map(({ cwd, command }) => `${cwd ?? '.'}: ${command}`).join('\n');
    for (const wanted of [
      /^\.: pnpm.*test/m,
      /^api: uv run.*pytest/m,
      /^cli: cargo test/m,
      /^svc: go test/m,
    ]) {
      expect(commands).toMatch(wanted);
    }
    expect(setup[0]!.command).toMatch(/^pnpm install/);
  });
});

describe('a check fails when a child breaks', () => {
  test('a sibling package of an npm workspace', async () => {
    const w = await openWindow({
      files: {
        '.gitignore': 'node_modules\n',
        '.worktreeinclude': 'node_modules\n',
        'packages/lib/index.js': 'module.exports = 1;',
        'packages/app/test.js': "process.exit(require('lib') === 1 ? 0 : 1);",
      },
      settings: checks('node packages/app/test.js'),
    });
    w.repository.write({ 'node_modules/.keep': '' });
    symlinkSync(w.repository.path('packages/lib'), w.repository.path('node_modules/lib'));
    const task = await w.edit({ 'packages/lib/index.js': 'module.exports = 2;' });
    expect(await w.engine.gate.verify([task.id])).toMatchObject({ result: 'failed', culprits: [task.id] });
  });

  test("what the user's environment would find in their own checkout", async () => {
    const w = await openWindow({
      files: { '.gitignore': '.venv\n', '.worktreeinclude': '.venv\n' },
      settings: checks('echo "$PATH $PYTHONPATH $VIRTUAL_ENV"; ls .venv/pyvenv.cfg'),
    });
    w.repository.write({ '.venv/pyvenv.cfg': 'home = /usr/bin\n' });
    vi.stubEnv('PATH', w.repository.path('.venv/bin') + delimiter + process.env.PATH);
    vi.stubEnv('PYTHONPATH', w.repository.path('src'));
    vi.stubEnv('VIRTUAL_ENV', w.repository.path('.venv'));
    onTestFinished(() => void vi.unstubAllEnvs());
    const verdict = await w.engine.gate.verify([(await w.edit({ 'src/pkg.py': 'broken' })).id]);
    expect(verdict.result).toBe('failed');
    expect(verdict.checks[0]!.output).toContain('/usr/bin');
    expect(verdict.checks[0]!.output).not.toContain(w.repository.root);
  });
});

const SHAPES: Record<string, () => UserRepository> = {
  'a detached HEAD': () => {
    const repository = UserRepository.create();
    repository.git('checkout', '-q', '--detach');
    return repository;
  },
  'no commit yet': () => {
    const repository = new UserRepository(scratchFolder()).write({ 'README.md': 'New.\n' });
    repository.git('init', '-q');
    return repository;
  },
  'a rebase in progress': () => {
    const repository = UserRepository.create().write({ 'b.txt': 'b' }).commit('Second');
    expect(() => repository.git('rebase', '--exec', 'false', 'HEAD~')).toThrow();
    return repository;
  },
  'a shallow, sparse clone': () => {
    const origin = UserRepository.create().write({ 'far/b.txt': 'b' }).commit('Second');
    const clone = new UserRepository(scratchFolder());
    clone.git('clone', '-q', '--depth=1', '--sparse', `file://${origin.root}`, '.');
    return clone;
  },
  'a path through a link': () => {
    const link = join(scratchFolder(), 'my café');
    symlinkSync(UserRepository.create().root, link);
    return new UserRepository(link);
  },
};

describe('a repository', () => {
  test.each(Object.keys(SHAPES))('with %s goes from request to merge and back', async (shape) => {
    const w = await openWindow({
      repository: SHAPES[shape]!(),
      settings: checks('test -f README.md && cat "é a.txt"'),
    });
    await w.land(await w.edit({ 'é a.txt': 'a' }));
    expect(w.repository.read('é a.txt')).toBe('a');
    await w.engine.gate.undo();
    expect(w.repository.has('é a.txt')).toBe(false);
  });

  test('opened at packages/a has paths, commands and instructions relative to that', async () => {
    const w = await openWindow({
      files: { 'packages/a/AGENT.md': 'Prefer tabs.\n', 'packages/a/x.txt': 'x\n', 'x.txt': 'root\n' },
      folder: 'packages/a',
      settings: checks('grep y x.txt'),
    });
    const task = await w.finish({ scope: ['x.txt'] }, read('x.txt'), run('ls'), write('x.txt', 'y\n'));
    expect((await w.results(task)).slice(0, 2)).toEqual(['1\tx', expect.stringContaining('AGENT.md')]);
    expect(w.model.turns[0]!.prompt).toContain('Prefer tabs.');
    expect((await w.land(task)).files).toEqual(['x.txt']);
    expect([w.repository.read('packages/a/x.txt'), w.repository.read('x.txt')]).toEqual(['y\n', 'root\n']);
  });

  test('with a submodule has it in the checks, or a verdict that says it is not there', async () => {
    const w = await openWindow({ settings: checks('test -n "$(ls vendor/lib)"') });
    addSubmodule(w.repository, 'vendor/lib');
    const { id } = await w.edit({ 'a.txt': 'a' });
    expect((await w.engine.gate.verify([id])).result).toBe('passed');
    w.repository.git('submodule', 'deinit', '-f', 'vendor/lib');
    const verdict = await w.engine.gate.verify([id], { again: true });
    expect(verdict).toMatchObject({ result: 'failed', culprits: [] });
    expect(verdict.notes.join()).toMatch(/submodules are not checked out.*vendor\/lib/);
  });
});
