import { expect, test } from 'vitest';
import type { ReviewRequest } from '../../src/contract/review';
import { prepareReview } from '../../src/review/prepare';
import { runReview } from '../../src/review/review';
import { openWindow } from '../support/engine';
import type { TestWindow } from '../support/engine';
import { UserRepository } from '../support/repository';

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `${line(n + 1)}\n`).join('');

async function shown({ engine }: TestWindow, request: ReviewRequest) {
  const prepared = await prepareReview(engine, request);
  return { ...prepared, text: prepared.parts.map((part) => part.request.prompt).join('\n') };
}

test('a change comes numbered inside its whole function, and a renamed file as its diff', async () => {
  const method = (n: number) => `  m${n}(\n    a,\n  ) {\n${lines(12, (k) => `    step(${n}, ${k});`)}  }\n`;
  const shop = `class Shop {\n${lines(20, method)}}\n`.replace(
    'step(10, 2);\n    step(10, 3);',
    'say(`two\nlines`);',
  );
  const long = lines(3_000, (n) => `const value${n} = ${n};`);
  const w = await openWindow({ files: { 'shop.js': shop, 'old.js': long, 'same.js': 'same();\n' } });
  w.repository.git('mv', 'old.js', 'new.js');
  w.repository.git('mv', 'same.js', 'moved.js');
  w.repository.write({
    'shop.js': shop.replace('step(10, 7)', 'stop(10, 7)'),
    'new.js': long.replace('= 1500;', '= 0;'),
  });

  const { parts, files, text } = await shown(w, { target: 'uncommitted' });
  expect([parts.length, files]).toEqual([1, ['moved.js', 'new.js', 'shop.js']]);
  expect(text).toContain('File: moved.js (renamed from same.js, contents unchanged)');
  expect(text).toContain('\t-const value1500 = 1500;\n1500\t+const value1500 = 0;\n');
  expect(text.match(/const value/g)).toHaveLength(8);
  expect(text).toMatch(/\(modified\)\n155\t {3}m10\(\n[^]*\n164\t\+ {4}stop\(10, 7\);\n[^]*\n170\t {3}}\n/);
  expect(text).not.toMatch(/m9\(|m11\(/);

  const selection = await shown(w, { target: { paths: ['new.js'], lines: { first: 7, last: 8 } } });
  expect(selection.text).toContain('(lines 7 to 8)\n7\t const value7 = 7;\n8\t const value8 = 8;\n');
});

test('staged changes are read from the index, and a branch from its nearest fork point', async () => {
  const w = await openWindow();
  const { repository } = w;
  repository.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  repository.git('checkout', '-qb', 'feature');
  repository.write({ 'theirs.js': 'theirs();\n' }).commit('Move upstream on');
  repository.git('update-ref', 'refs/remotes/upstream/main', 'HEAD');
  repository.write({ 'b.js': 'committed();\n' }).commit('Add b\n\nIt was missing.');
  repository.write({ 'c.js': 'staged();\n' }).git('add', 'c.js');
  repository.write({ 'c.js': 'unstaged();\n' });
  const calls = (text: string) => text.match(/\w+(?=\(\);)/g);

  expect(calls((await shown(w, { target: 'staged' })).text)).toEqual(['staged']);
  const branch = await shown(w, { target: 'branch' });
  expect([branch.baseBranch, calls(branch.text)]).toEqual(['upstream/main', ['committed', 'unstaged']]);
  expect(branch.text).toContain('Add b\n\nIt was missing.');
  expect(branch.text).not.toContain('Move upstream on');
  expect((await shown(w, { target: 'branch', base: 'origin/main' })).files).toContain('theirs.js');
  await expect(shown(w, { target: 'branch', base: '--all' })).rejects.toThrow('There is no branch "--all"');
});

test('a ref is a branch against its base, a commit against its parent, or a range', async () => {
  const w = await openWindow();
  const { repository } = w;
  repository.git('checkout', '-qb', 'theirs');
  for (const name of ['a', 'b', 'c']) repository.write({ [name]: `${name}\n` }).commit(`Add ${name}`);
  repository.git('checkout', '-q', 'main');
  repository.write({ later: 'later\n' }).commit('Go on').write({ mine: 'unsaved work\n' });
  const filesOf = async (ref: string, base?: string) =>
    (await shown(w, { target: { ref }, base })).files.join();

  expect(await filesOf('theirs')).toBe('a,b,c');
  expect(await filesOf('theirs', 'theirs~1')).toBe('c');
  expect(await filesOf(repository.git('rev-parse', 'theirs~1'))).toBe('b');
  expect(await filesOf('theirs~2..theirs')).toBe('b,c');
  expect(await filesOf('main...theirs')).toBe('a,b,c');
  expect(await filesOf('HEAD')).toBe('later');
  expect(await filesOf('HEAD~1')).toBe('README.md');
  for (const ref of ['nowhere', '--output=x', 'a..b', 'HEAD:README.md'])
    await expect(filesOf(ref)).rejects.toMatchObject({ code: 'invalid-request' });
  expect(repository.git('status', '--short', '--branch')).toBe('## main\n?? mine');
});

test('what git holds only a stand-in for is listed as not reviewed', async () => {
  const pointer = (digit: string) =>
    `version https://git-lfs.github.com/spec/v1\noid sha256:${digit.repeat(64)}\nsize 12\n`;
  const w = await openWindow({
    files: { '.gitattributes': '*.secret filter=rot\n', 'data.csv': pointer('1'), 'a.secret': 'one\n' },
  });
  const { repository } = w;
  repository.git('config', 'filter.rot.clean', 'tr a-z n-za-m');
  repository.git('config', 'filter.rot.smudge', 'tr a-z n-za-m');
  const library = UserRepository.create({ 'lib.js': 'one();\n' });
  for (const name of ['edited', 'moved'])
    repository.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, name);
  repository.commit('Add the libraries');
  repository.write({ 'edited/lib.js': 'two();\n', 'data.csv': pointer('2'), 'a.secret': 'two\n' });
  new UserRepository(repository.path('moved')).commit('Move on');

  const review = await runReview(w.engine, { target: 'uncommitted' });
  expect(review.notReviewed.map(({ path, reason }) => `${path.split('/')[0]}: ${reason}`).sort()).toEqual([
    expect.stringMatching(/^a.secret: .*filter/),
    expect.stringMatching(/^data.csv: .*LFS/),
    expect.stringMatching(/^edited: .*submodule/),
    expect.stringMatching(/^moved: .*submodule/),
  ]);
  expect(review).toMatchObject({
    summary: 'Nothing reviewed, 4 files not reviewed',
    reviewed: [],
    skipped: [],
  });
  expect(w.model.requests).toEqual([]);
});
