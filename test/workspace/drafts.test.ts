import { chmodSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checks, gate, openWindow, read, run, write } from '../support/engine';
import type { TestWindow } from '../support/engine';
import { PADDING } from '../support/large';
import { UserRepository } from '../support/repository';
import type { Files } from '../support/repository';
import { call } from '../support/scripted-model';
import type { Step } from '../support/scripted-model';

const edit = (path: string, oldText: string, newText: string) =>
  call('edit_file', { path, oldText, newText });
const move = (from: string, to: string) => call('move_file', { from, to });
const remove = (path: string) => call('delete_file', { path });
const large = (files: Files) => openWindow({ files: { ...PADDING, ...files }, settings: checks('true') });
const checkouts = ({ repository }: TestWindow) => repository.git('worktree', 'list').split('\n').length - 1;
const resultOf = (w: TestWindow, { id }: { id: string }) => w.engine.tasks.find(id)!.result!.commit;

describe('in a large repository', () => {
  test('edits make no worktree, and are read, searched, followed up and merged', async () => {
    const w = await large({ 'in/a': 'one\n', 'in/b': 'b\n', 'in/c': 'c\n' });
    const task = await w.finish(
      { scope: ['in'] },
      [edit('in/a', 'one', 'two'), move('in/b', 'in/new/"b"\n'), remove('in/c'), write('out', 'x')],
      [read('in/a'), call('search', { pattern: 'two' }), call('list_files', { glob: 'in/**' })],
    );
    const [refusal, shown, found, listed] = (await w.results(task)).slice(3);
    expect([refusal, shown, found]).toEqual([
      expect.stringContaining('outside your scope'),
      expect.stringContaining('two'),
      'in/a:1: two',
    ]);
    expect(listed).not.toContain('in/c');
    const next = await w.ended(await w.engine.runs.followUp(task.id, w.job(edit('in/a', 'two', 'three'))));
    expect([checkouts(w), next.worktree]).toEqual([0, undefined]);
    expect(w.repository.git('for-each-ref', 'refs/deputy/import')).toBe('');
    w.repository.git('gc', '-q', '--prune=now');
    expect((await w.land(next)).files).toEqual(['in/a', 'in/b', 'in/c', 'in/new/"b"\n']);
    expect(w.repository.read('in/a')).toBe('three\n');
  });

  test('a command finds the edits made before it, also those that git ignores', async () => {
    const w = await large({ '.gitignore': '*.log\n', 'in/a': 'one\n', 'in/b': 'b\n', 'in/d/e': 'e\n' });
    const task = await w.finish(
      { scope: ['in'] },
      [write('in/a', 'two\n'), write('in/x.log', 'log\n'), remove('in/b'), remove('in/d/e')],
      [write('in/b/c', 'c\n'), write('in/d', 'd\n')],
      run('cat in/a in/x.log in/b/c in/d; git status --short'),
      edit('in/a', 'two', 'three'),
    );
    expect((await w.results(task))[6]).toContain('two\nlog\nc\nd\n M in/a\n D in/b\n');
    expect(task.changedFiles).toEqual(['in/a', 'in/b', 'in/b/c', 'in/d', 'in/d/e', 'in/x.log']);
    expect(w.repository.git('show', `${resultOf(w, task)}:in/a`)).toBe('three');
  });

  test('a person gets the whole worktree, of a running task or a finished one', async () => {
    const w = await large({ a: 'a\n', b: 'b\n' });
    const held = gate(write('a2', 'later\n'));
    const running = await w.start({ scope: ['a*'] }, write('a', 'child\n'), held.round);
    await held.reached;
    const early = new UserRepository(await w.engine.gate.visitWorktree(running.id));
    expect([early.read('a'), early.read('b')]).toEqual(['child\n', 'b\n']);
    early.write({ a3: 'by hand\n' });
    held.open();
    expect((await w.ended(running)).changedFiles).toEqual(['a', 'a2', 'a3']);

    const done = await w.edit({ b: 'child\n' });
    const late = new UserRepository(await w.engine.gate.visitWorktree(done.id));
    late.write({ b: `${late.read('b')}by hand\n` });
    const next = await w.ended(await w.engine.runs.followUp(done.id, w.job(edit('b', 'child', 'again'))));
    await w.land(next);
    expect([w.repository.read('b'), late.read('b')]).toEqual(['again\nby hand\n', 'again\nby hand\n']);
  });

  test('an edit is safe from a crash and a pruning gc as soon as it is acknowledged', async () => {
    const w = await large({ a: 'a\n' });
    const held = gate();
    const task = await w.start({ scope: ['a'] }, write('a', 'child\n'), held.round);
    await held.reached;
    w.repository.git('gc', '-q', '--prune=now');
    const { commit } = await w.engine['parts'].worktrees.salvage(w.engine.tasks.find(task.id)!);
    expect(w.repository.git('show', `${commit}:a`)).toBe('child');
    held.open();
  });

  // Each case also runs in a small repository, where every edit is made in a worktree.
  const cases: [name: string, needsWorktree: boolean, steps: Step[]][] = [
    ['modes', false, [edit('in/run', 'a', 'b'), move('in/run', 'in/ran')]],
    ['line ends that git keeps', false, [edit('in/crlf', 'a\nb', 'b\na'), edit('in/a.txt', 'a', 'b')]],
    ['line ends that git converts', true, [write('in/new.txt', 'a\r\nb\r\n')]],
    ['a filter', true, [edit('in/a.up', 'A', 'B')]],
    ['new attributes', true, [write('in/.gitattributes', '*.x filter=up\n'), write('in/a.x', 'A\n')]],
    ['a link', true, [write('in/link/f', 'x'), write('in/link', 'x')]],
    ['a file in the way', true, [write('in/run/f', 'x'), move('in/run', 'in/crlf'), remove('in/none')]],
    ['another Unicode form', true, [write('in/e\u0301', 'x')]],
  ];
  test.each(cases)(
    'the answers and the result are those of a worktree: %s',
    async (_, needsWorktree, steps) => {
      const outcomeWith = async (padding: Files) => {
        const files = {
          'in/run': 'a\n',
          'in/crlf': 'a\r\nb\r\n',
          'in/\u00e9': 'e',
          'in/a.txt': 'a\n',
          'out/f': 'f',
        };
        const repository = UserRepository.create({ ...padding, ...files });
        repository.git('config', 'filter.up.clean', 'tr A-Z a-z');
        repository.git('config', 'filter.up.smudge', 'tr a-z A-Z');
        repository.write({
          '.gitattributes': '* text=auto\n*.txt text eol=crlf\n*.up filter=up\n',
          'in/a.up': 'A\n',
        });
        chmodSync(repository.path('in/run'), 0o755);
        symlinkSync('../out', repository.path('in/link'));
        const w = await openWindow({ repository });
        const task = await w.finish({ scope: ['in'] }, ...steps, write('in/last', 'last\n'));
        const tree = repository.git('ls-tree', '-r', resultOf(w, task), 'in', 'out');
        return { tree, answers: await w.results(task), hasWorktree: checkouts(w) > 0 };
      };
      const [drafted, plain] = await Promise.all([outcomeWith(PADDING), outcomeWith({})]);
      expect(plain.hasWorktree).toBe(true);
      expect(drafted).toEqual({ ...plain, hasWorktree: needsWorktree });
    },
  );
});
