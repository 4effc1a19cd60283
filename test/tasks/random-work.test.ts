import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checks, openWindow } from '../support/engine';
import { scratchFolder } from '../support/repository';

const FILES = ['a', 'b', 'c'];
/** Lines far enough apart to merge. The user writes the first or the last, and children the first or the middle. */
const render = ([top, middle, end]: string[]) => `${top}\n.\n.\n.\n${middle}\n.\n.\n.\n${end}\n`;
const parse = (text: string) => text.split('\n').filter((line) => line && line !== '.');

const move = fc.record({
  kind: fc.constantFrom(
    'delegate',
    'delegate',
    'delegate',
    'type',
    'type',
    'stage',
    'verify',
    'merge',
    'land',
    'land',
    'land',
    'undo',
    'undo',
    'discard',
    'restore',
  ),
  pick: fc.nat(99),
  contested: fc.constantFrom(false, false, false, true),
  breaks: fc.constantFrom(false, false, false, false, true),
});

interface Change {
  id: string;
  file: string;
  line: number;
  before: string;
  after: string;
}

test.each(import.meta.env.MODE === 'thorough' ? [1, 2, 3, 4] : [1, 2])(
  'random work from seed %i loses no byte of the user, and lands no unverified tree',
  async (seed) => {
    // The check itself records each tree that passed, so this does not rest on Deputy's own verdicts.
    const passed = scratchFolder();
    const w = await openWindow({
      files: {
        ...Object.fromEntries(FILES.map((file) => [file, render(['0', '0', '0'])])),
        '.gitignore': 'secret\n',
      },
      settings: checks(`! grep -q broken a b c && cat a b c > $(mktemp ${passed}/XXXXXX)`),
    });
    const { repository, engine } = w;
    repository.write({ secret: 'ignored', draft: 'untracked' });
    const expected = Object.fromEntries(FILES.map((file) => [file, ['0', '0', '0']]));
    const changes: Change[] = [];
    const merged: Change[] = [];
    const done = new Set<string>();
    let index = repository.git('ls-files', '--stage');
    const succeeds = (work: Promise<unknown>) =>
      work.then(
        () => true,
        (error) => (expect(error.name, error.stack).toBe('DeputyError'), false),
      );

    for (const [step, { kind, pick, contested, breaks }] of fc
      .sample(move, { seed, numRuns: 40, unbiased: true })
      .entries()) {
      const file = FILES[pick % FILES.length]!;
      const wanted = kind === 'restore' ? 'discarded' : 'open';
      const candidates = changes.filter((each) => w.now(each).disposition === wanted);
      const change = candidates[pick % candidates.length];
      if (kind === 'type') {
        expected[file]![contested ? 0 : 2] = `user${step}`;
        repository.write({ [file]: render(expected[file]!) });
      } else if (kind === 'stage') {
        repository.git('add', file);
        index = repository.git('ls-files', '--stage');
      } else if (kind === 'delegate') {
        const [line, after] = [contested ? 0 : 1, `${breaks ? 'broken' : 'child'}${step}`];
        const editing = w.edit({ [file]: render(expected[file]!.with(line, after)) });
        const held = candidates.some((each) => each.file === file);
        expect(await succeeds(editing)).toBe(!held);
        if (!held)
          changes.push({ id: (await editing).id, file, line, before: expected[file]![line]!, after });
      } else if (kind === 'undo') {
        if (await succeeds(engine.gate.undo())) {
          const undone = merged.pop()!;
          expect(expected[undone.file]![undone.line]).toBe(undone.after);
          expected[undone.file]![undone.line] = undone.before;
          done.add('undo');
        }
      } else if (change && (kind === 'merge' || kind === 'land')) {
        if (await succeeds(kind === 'merge' ? engine.gate.merge([change.id]) : w.land(change))) {
          expect(expected[change.file]![change.line]).toBe(change.before);
          expected[change.file]![change.line] = change.after;
          merged.push(change);
          const trees = readdirSync(passed).map((name) => readFileSync(join(passed, name), 'utf8'));
          expect(trees).toContain(FILES.map((each) => repository.read(each)).join(''));
          done.add('merge');
        }
      } else if (change) {
        await succeeds(
          kind === 'verify'
            ? engine.gate.verify([change.id])
            : engine.gate[kind as 'discard' | 'restore'](change.id),
        );
      }
      expect(
        Object.fromEntries(FILES.map((each) => [each, parse(repository.read(each))])),
        `step ${step}`,
      ).toEqual(expected);
      expect([
        repository.git('ls-files', '--stage'),
        repository.read('secret'),
        repository.read('draft'),
      ]).toEqual([index, 'ignored', 'untracked']);
    }
    expect([...done].sort()).toEqual(['merge', 'undo']);
    rmSync(passed, { recursive: true });
  },
);
