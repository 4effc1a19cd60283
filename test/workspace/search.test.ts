import { rmSync, symlinkSync, utimesSync } from 'node:fs';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Query } from '../../src/workspace/search/grep';
import { searchCommit } from '../../src/workspace/search/search';
import { shortlist } from '../../src/workspace/search/shortlist';
import { Checkout } from '../git/checkout';
import { PADDING } from '../support/large';
import { UserRepository } from '../support/repository';
import type { Files } from '../support/repository';

const { signal } = new AbortController();
const NAMES = [
  'same',
  'edited',
  'deleted',
  'staged',
  'assumed',
  'skipped',
  'linked',
  'retimed',
  'a.crlf',
  'a.up',
];

/** A snapshot, and a user who has since changed its files in every way. */
async function movedOn(padding: Files) {
  const user = UserRepository.create({
    ...padding,
    ...Object.fromEntries(NAMES.map((name) => [name, 'before\nneedle\n'])),
    '.gitattributes': '*.crlf text eol=crlf\n*.up filter=up\n*.id ident\n',
    'a.id': '$Id$\n',
    other: 'hay\n',
  });
  user.git('config', 'filter.up.clean', 'tr A-Z a-z');
  user.git('config', 'filter.up.smudge', 'tr a-z A-Z');
  for (const name of ['a.crlf', 'a.up', 'a.id']) rmSync(user.path(name));
  user.git('checkout', '.');
  utimesSync(user.path('retimed'), 1e9, 1e9);
  // Until an index is written a second later, git takes no file's times on trust.
  await execa('sleep', ['1.1']);
  user.git('status');
  const checkout = await Checkout.of(user.write({ untracked: 'needle\n' }));
  const { commit } = await checkout.snapshot();

  const changed = ['edited', 'staged', 'assumed', 'skipped', 'retimed', 'untracked'];
  user.write({ ...Object.fromEntries(changed.map((name) => [name, 'before\nnoodle\n'])), other: 'needle\n' });
  utimesSync(user.path('retimed'), 1e9, 1e9);
  for (const name of ['deleted', 'linked']) rmSync(user.path(name));
  symlinkSync('other', user.path('linked'));
  user.git('add', 'staged');
  user.git('update-index', '--assume-unchanged', 'assumed');
  user.git('update-index', '--skip-worktree', 'skipped');
  const search = (query: Query) => searchCommit(checkout.repository, commit, query, signal).catch(String);
  return { ...checkout, commit, search };
}

describe('a search of a large repository', () => {
  test('reads few files from git, and answers as a search of every one does', async () => {
    const [large, small] = await Promise.all([movedOn(PADDING), movedOn({})]);
    const queries: Query[] = [
      { pattern: '^needle$' },
      { pattern: 'noodle' },
      { pattern: '(unclosed' },
      { pattern: 'NEEDLE', context: 1 },
      { pattern: 'NEEDLE', ignoreCase: true, filesOnly: true },
      { pattern: '$Id$', literal: true },
    ];
    const [answers, expected] = await Promise.all(
      [large, small].map(({ search }) => Promise.all(queries.map(search))),
    );
    expect(answers).toEqual(expected);
    expect(answers![0]!.match(/^[^:]+/gm)).toEqual(
      [...NAMES.filter((name) => name !== 'a.up'), 'untracked'].sort(),
    );

    const listed = await shortlist(
      large.repository,
      { commit: large.commit, query: { pattern: 'noodle' } },
      signal,
    );
    expect(listed!.map(({ path }) => path)).toContain('deleted');
    expect(listed!.filter(({ path }) => path === 'same' || path.startsWith('pad/'))).toEqual([]);
  });

  test('shares a pass that is being prepared, and waits for the next once that has begun', async () => {
    const { repository, commit } = await movedOn(PADDING);
    const ask = (pattern: string) => shortlist(repository, { commit, query: { pattern } }, signal);
    const gitBytes = repository.gitBytes.bind(repository);
    const passes: string[][] = [];
    const later: Record<string, ReturnType<typeof ask>> = {};
    vi.spyOn(repository, 'gitBytes').mockImplementation((args, options) => {
      if (args.includes('ls-files')) later.early ??= ask('before');
      if (args.includes('grep')) {
        passes.push(args.filter((_, at) => args[at - 1] === '-e'));
        later.late ??= ask('needle');
      }
      return gitBytes(args, options);
    });
    const lists = [await ask('noodle'), await later.early, await later.late];
    expect(passes).toEqual([['noodle', 'before'], ['needle']]);
    for (const list of lists) expect(list!.map(({ path }) => path)).toContain('same');
  });

  test('gives the same answer while the user types and undoes', async () => {
    const { user, search } = await movedOn(PADDING);
    const query = { pattern: 'needle' };
    const calm = await search(query);
    const typing =
      "for (;;) for (const text of ['noodle', 'needle']) fs.writeFileSync('same', `before\\n${text}\\n`)";
    const typist = execa('node', ['-e', typing], { cwd: user.root, reject: false });
    onTestFinished(async () => void (typist.kill(), await typist));
    await expect.poll(() => user.read('same'), { interval: 1 }).toContain('noodle');
    for (let round = 0; round < 5; round++) expect(await search(query)).toBe(calm);
  });
});
