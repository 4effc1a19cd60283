import { readdirSync, renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { addSubmodule } from '../git/checkout';
import { checks, openWindow, read, run, write } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';
import { call } from '../support/scripted-model';

const search = (pattern: string, glob?: string) => call('search', { pattern, glob });
const list = (glob?: string) => call('list_files', { glob });
const inspect = { agent: 'investigator' };

describe('a submodule', () => {
  test('is read, searched and checked from the objects that the user has, and never changed', async () => {
    const repository = UserRepository.create({ 'a.txt': 'a\n' });
    addSubmodule(repository, 'vendor/lib');
    const library = new UserRepository(repository.path('vendor/lib'));
    addSubmodule(library, 'inner');
    repository.commit('Nest another');
    library.write({ 'mine.txt': 'uncommitted\n' });
    const settings = checks('git submodule update --init && grep library vendor/lib/inner/lib.txt');
    const w = await openWindow({ repository, settings });

    const task = await w.finish(
      { scope: ['**'] },
      [read('vendor/lib/inner/lib.txt'), search('^libr'), search('libr', '**/inner/*'), list('**/*.txt')],
      write('vendor/lib/lib.txt', 'x'),
      run('git status --short; git -C vendor/lib log --format=%s -1; echo x | tee a.txt vendor/lib/lib.txt'),
      run('cat vendor/lib/lib.txt; rm -r vendor'),
      run('cat vendor/lib/inner/lib.txt'),
    );
    expect(await w.results(task)).toEqual([
      '1\tlibrary',
      'vendor/lib/lib.txt:1: library\nvendor/lib/inner/lib.txt:1: library',
      'vendor/lib/inner/lib.txt:1: library',
      'a.txt\nvendor/lib/inner/lib.txt\nvendor/lib/lib.txt',
      expect.stringMatching(/in the submodule vendor\/lib/),
      expect.stringMatching(/set aside: vendor\/lib\/lib\.txt.*\nAdd a submodule\nx$/),
      expect.stringMatching(/\nlibrary$/),
      'Exit code 0.\nlibrary',
      expect.any(String),
    ]);
    const verdict = await w.engine.gate.verify([task.id]);
    expect(verdict).toMatchObject({ result: 'passed', files: ['a.txt'] });
    expect(verdict.notes.join()).toContain('vendor/lib/mine.txt');
    expect(library.git('status', '--short')).toBe('?? mine.txt');

    // The next task gets the same worktree.
    await w.engine.gate.discard(task.id);
    await w.engine.idle();
    repository.git('submodule', 'deinit', '-f', 'vendor/lib');
    const later = await w.finish(
      inspect,
      [read('vendor/lib/lib.txt'), search('^libr')],
      run('ls -A vendor/lib'),
    );
    expect((await w.results(later)).slice(0, 3)).toEqual([
      expect.stringMatching(/not checked out/),
      expect.stringMatching(/No line matches.*vendor\/lib/s),
      'Exit code 0.',
    ]);
  });
});

describe('a file behind a filter', () => {
  const filters: Record<string, (repository: UserRepository) => void> = {
    lfs: (repository) => repository.git('lfs', 'install', '--local'),
    // Like LFS, it cannot clean a file where git's directory is read-only.
    rot: (repository) => {
      const rotate = 'tr a-z n-za-m';
      repository.git('config', 'filter.rot.clean', `touch ${repository.path('.git/cleaned')} && ${rotate}`);
      repository.git('config', 'filter.rot.smudge', rotate);
      repository.git('config', 'filter.rot.required', 'true');
    },
  };

  test.each(Object.keys(filters))('(%s) is read, searched and edited as the user sees it', async (name) => {
    const repository = UserRepository.create({
      '.gitattributes': `*.dat filter=${name} -text\n`,
      'a.txt': 'a\n',
    });
    filters[name]?.(repository);
    repository.write({ 'data/b.dat': 'real words\n', 'c.dat': '\0real' }).commit('Add data');
    const w = await openWindow({
      repository,
      settings: { sandbox: 'required', ...checks('grep new data/*') },
    });
    const task = await w.finish(
      { scope: ['a.txt', 'data'] },
      [
        read('data/b.dat'),
        search('real|erny|sha256'),
        call('git_read', { what: 'show', path: 'data/b.dat' }),
      ],
      write('a.txt', 'b\n'),
      run('git status --short'),
      call('edit_file', { path: 'data/b.dat', oldText: 'real', newText: 'new' }),
      search('words'),
    );
    const results = await w.results(task);
    expect(results.slice(0, 3)).toEqual(['1\treal words', 'data/b.dat:1: real words', 'real words\n']);
    expect([results[4], results[6]]).toEqual(['Exit code 0.\n M a.txt', 'data/b.dat:1: new words']);
    await w.land(task);
    expect(repository.read('data/b.dat')).toBe('new words\n');
  });
});

describe('a sparse clone without blobs', () => {
  test.each(['--sparse-index', '--no-sparse-index'])(
    '(%s) is worked on offline, in its cone',
    async (flag) => {
      const origin = UserRepository.create({
        'in/a': 'word\n',
        'out/b': 'word b\n',
        'out/package.json': '{}',
        'out/.gitattributes': '* text\n',
      });
      origin.git('config', 'uploadpack.allowFilter', 'true');
      const repository = new UserRepository(scratchFolder());
      repository.git('clone', '-q', '--filter=blob:none', '--sparse', `file://${origin.root}`, '.');
      repository.git('sparse-checkout', 'set', flag, 'in');
      repository.write({ 'notes/mine': 'untracked\n' });
      renameSync(origin.root, `${origin.root}-away`);

      const w = await openWindow({
        repository,
        settings: checks('cat in/a notes/mine new/c && test ! -e out'),
      });
      await w.engine.gate.proposals();
      const task = await w.finish(
        { scope: ['**'] },
        [search('word'), list(), read('out/b'), call('git_read', { what: 'show' }), write('out/b', 'x')],
        [write('in/a', 'edited\n'), write('new/c', 'c\n')],
        run('git status --short; mkdir out; echo x > out/b'),
      );
      const results = await w.results(task);
      expect(results.slice(0, 5)).toEqual([
        expect.stringMatching(/^in\/a:1: word\n\[.*sparse checkout.*\]$/),
        'in/a\nnotes/mine',
        expect.stringMatching(/sparse checkout/),
        expect.stringMatching(/not been downloaded/),
        expect.stringMatching(/sparse checkout/),
      ]);
      expect(results[7]).toMatch(/set aside: out\/b.*\n M in\/a\n\?\? new\/$/);
      const landed = await w.engine.gate.verifyAndMerge([task.id]);
      expect(landed.files).toEqual(['in/a', 'new/c']);
      await w.engine.idle();

      // A worktree that is used again follows the cone as it is then.
      renameSync(`${origin.root}-away`, origin.root);
      repository.git('sparse-checkout', 'disable');
      expect((await w.results(await w.finish(inspect, run('cat out/b'))))[0]).toContain('word b');
    },
  );
});

describe('a name', () => {
  const [composed, decomposed] = ['caf\u00e9', 'cafe\u0301'];

  test('is found in either Unicode form, and gets no twin', async () => {
    const w = await openWindow({
      files: { [`${decomposed}/${decomposed}.md`]: 'old\n' },
      settings: checks('true'),
    });
    const path = `${composed}/${composed}.md`;
    const task = await w.finish(
      { scope: [composed], inputs: [path] },
      [read(path), search('old', path), call('git_read', { what: 'blame', path })],
      [write(path, 'new\n'), write(`${composed}/${decomposed}`, '1'), write(`${composed}/${composed}`, '2')],
      read(path),
    );
    const results = await w.results(task);
    expect(results.slice(0, 3).filter((text) => /old$/m.test(text))).toHaveLength(3);
    expect(results[6]).toBe('1\tnew');
    await w.land(task);
    expect(
      readdirSync(w.repository.root, { recursive: true }).filter((name) => name[0] !== '.'),
    ).toHaveLength(3);
  });

  test.runIf(process.platform === 'linux')('in another letter case is outside the scope', async () => {
    const w = await openWindow({ files: { 'in/a': 'a\n' } });
    const task = await w.finish({ scope: ['in'] }, write('In/a', 'x'), run('mkdir IN; touch IN/a in/b'));
    expect((await w.results(task))[0]).toMatch(/outside your scope/);
    expect(task.changedFiles).toEqual(['in/b']);
  });
});
