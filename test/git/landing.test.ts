import { chmodSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { applyLanding, prepareLanding } from '../../src/git/landing/landing';
import { scratchFolder, UserRepository } from '../support/repository';
import { addSubmodule, Checkout, emptyRepository, type Edits } from './checkout';

async function expectRefusal(
  checkout: Checkout,
  edits: Edits,
  files: string[],
  words: RegExp,
): Promise<void> {
  const before = checkout.disk();
  await expect(checkout.land({ ...edits, 'harmless.txt': 'new\n' })).rejects.toMatchObject({
    code: 'conflict',
    details: { files },
    message: expect.stringMatching(words),
  });
  expect(checkout.disk()).toEqual(before);
}

describe('landing', () => {
  it('keeps staged, unstaged, untracked and ignored work, and never writes the index', async () => {
    const checkout = await Checkout.of({ a: 'a\n', b: 'b\n', 'old/c': 'c\n', '.gitignore': '.env\n' });
    const { user, repository } = checkout;
    user.write({ b: 'staged\n' }).git('add', 'b');
    user.write({ b: 'unstaged\n', notes: 'untracked\n', '.env': 'secret\n' });
    const [index, disk] = [readFileSync(user.path('.git/index')), checkout.disk()];
    const change = await checkout.change({ a: 'A\n', 'old/c': null, 'new/deep/d': 'd\n' });

    const landing = await prepareLanding(repository, change);
    expect(checkout.disk()).toEqual(disk);
    await applyLanding(repository, landing);

    expect((await checkout.snapshot()).tree).toBe(change.to);
    expect(['b', 'notes', '.env'].map((file) => user.read(file))).toEqual([
      'unstaged\n',
      'untracked\n',
      'secret\n',
    ]);
    expect(readFileSync(user.path('.git/index'))).toEqual(index);
    expect(readdirSync(user.root).sort()).toEqual(['.env', '.git', '.gitignore', 'a', 'b', 'new', 'notes']);
  });

  it('lands odd names, binary files, links, and files that trade places with folders', async () => {
    const checkout = await Checkout.of({ file: 'f\n', 'folder/inner/x': 'x\n', 'to link': 't\n' });
    mkdirSync(checkout.user.path('folder/empty'));
    const change = await checkout.change({
      file: null,
      'file/now a folder': 'y\n',
      'folder/inner/x': null,
      folder: 'now a file\n',
      'to link': { mode: '120000', content: 'folder' },
      '-é "q"\t*\n.txt': 'odd\n',
      ':(top)image.bin': Buffer.from([0, 255, 13, 10, 128]),
      empty: '',
    });
    await applyLanding(checkout.repository, await prepareLanding(checkout.repository, change));
    expect((await checkout.snapshot()).tree).toBe(change.to);
  });

  it('replaces a link to a folder, and writes nothing through it', async () => {
    const outside = new UserRepository(scratchFolder()).write({ x: 'outside\n' });
    const checkout = await Checkout.of({ a: '' });
    symlinkSync(outside.root, checkout.user.path('linked'));
    await checkout.land({ linked: null, 'linked/x': 'inside\n' });
    expect([outside.read('x'), checkout.user.read('linked/x')]).toEqual(['outside\n', 'inside\n']);
    expect(readdirSync(outside.root)).toEqual(['x']);
  });

  it('keeps permissions, and changes only the executable bits that the result changed', async () => {
    const checkout = await Checkout.of({ key: 'k\n', shared: 's\n', run: 'r\n', stop: 's\n' });
    const modes = { key: 0o600, shared: 0o666, run: 0o640, stop: 0o750 };
    for (const [file, mode] of Object.entries(modes)) chmodSync(checkout.user.path(file), mode);
    const program = { mode: '100755', content: 'r\n' };
    await checkout.land({ key: 'K\n', shared: 'S\n', run: program, stop: 's\n', added: program });
    expect(Object.keys(modes).map((file) => checkout.mode(file))).toEqual([0o600, 0o666, 0o750, 0o640]);
    expect(checkout.mode('added') & 0o100).toBe(0o100);
  });

  it.each([
    ['true', 'a\r\nb\r\n', 'a\r\nb\r\nc\r\n', 'n\r\n'],
    ['true', 'a\nb\n', 'a\nb\nc\n', 'n\r\n'],
    ['input', 'a\r\nb\r\n', 'a\r\nb\r\nc\r\n', 'n\n'],
    ['input', 'a\r\nb\n', 'a\r\nb\nc\n', 'n\n'],
  ])('keeps line endings with autocrlf %s and the file %j', async (setting, before, after, added) => {
    const checkout = await Checkout.of({ 'a "q"\n.txt': 'a\nb\n' });
    checkout.user.write({ 'a "q"\n.txt': before }).git('config', 'core.autocrlf', setting);
    await checkout.land({ 'a "q"\n.txt': 'a\nb\nc\n', added: 'n\n' });
    expect([checkout.user.read('a "q"\n.txt'), checkout.user.read('added')]).toEqual([after, added]);
  });

  it('lands on a file that was committed with CRLF and a BOM before autocrlf was set', async () => {
    const checkout = await Checkout.of({ a: '\ufeffa\r\n' });
    checkout.user.git('config', 'core.autocrlf', 'true');
    await checkout.land({ a: '\ufeffa\r\nb\r\n' });
    expect(checkout.user.read('a')).toBe('\ufeffa\r\nb\r\n');
  });

  it('follows attributes that arrive with the result', async () => {
    const checkout = await Checkout.of({ a: '' });
    await checkout.land({ '.gitattributes': '*.bat eol=crlf\n', 'run.bat': 'a\n' });
    expect(checkout.user.read('run.bat')).toBe('a\r\n');
  });

  it('writes a link as a plain file where git does', async () => {
    const checkout = await Checkout.of({ a: '' });
    checkout.user.git('config', 'core.symlinks', 'false');
    await checkout.land({ link: { mode: '120000', content: 'a' } });
    expect(checkout.disk().link).toMatch(/^\d+ a$/);
  });

  it('works before the first commit, with SHA-256, and keeps an emptied workspace folder', async () => {
    const user = emptyRepository('--object-format=sha256').write({ a: 'a\n', 'packages/p/only': '' });
    const checkout = await Checkout.of(user, 'packages/p');
    await checkout.land({ a: 'A\n', 'packages/p/only': null });
    expect([user.read('a'), readdirSync(user.path('packages/p'))]).toEqual(['A\n', []]);
  });
});

describe('a landing that would lose something', () => {
  it('is refused where the user has an ignored or very large file, at, above or below a target', async () => {
    const checkout = await Checkout.of({ '.gitignore': '.env\nout\n*.log\n', 'src/a': 'a\n' });
    checkout.user.write({ '.env': 'secret\n', 'src/deep/run.log': 'log\n', big: Buffer.alloc(11 * 2 ** 20) });
    symlinkSync(scratchFolder(), checkout.user.path('out'));
    const edits = { '.env': 'x', big: 'x', 'out/file': 'x', 'src/a': null, src: 'x' };
    await expectRefusal(checkout, edits, ['.env', 'big', 'out', 'src/deep/run.log'], /\.env.*in the way/);
  });

  it('is refused at, above or below a nested repository', async () => {
    const checkout = await Checkout.of({ a: '' });
    renameSync(UserRepository.create().root, checkout.user.path('clone'));
    mkdirSync(checkout.user.path('vendor'));
    renameSync(UserRepository.create().root, checkout.user.path('vendor/other'));
    await expectRefusal(checkout, { 'clone/new': 'x', vendor: 'x' }, ['clone', 'vendor/other'], /nested/);
    await expectRefusal(checkout, { clone: 'x' }, ['clone'], /nested/);
  });

  it('is refused if it removes or enters a submodule', async () => {
    const checkout = await Checkout.of({ a: '' });
    addSubmodule(checkout.user, 'lib');
    await expectRefusal(checkout, { lib: null }, ['lib'], /submodule/);
    await expectRefusal(checkout, { 'lib/new': 'x' }, ['lib'], /submodule/);
  });

  it('is refused if a clean filter hides part of a file that it changes or removes', async () => {
    const checkout = await Checkout.of({ '.gitattributes': '*.nb filter=strip\n', 'a.nb': 'code\n' });
    checkout.user.write({ 'a.nb': 'code\noutput\n' }).git('config', 'filter.strip.clean', 'grep -v output');
    await expectRefusal(checkout, { 'a.nb': 'new code\n' }, ['a.nb'], /filter/);
    await expectRefusal(checkout, { 'a.nb': null }, ['a.nb'], /filter/);
  });

  it('goes through a filter that round-trips, and is refused once its smudge fails', async () => {
    const checkout = await Checkout.of({ '.gitattributes': '*.rot filter=rot\n' });
    const { user } = checkout;
    for (const side of ['clean', 'smudge']) user.git('config', `filter.rot.${side}`, 'tr a-z n-za-m');
    user.write({ 'a.rot': 'abc\n' });
    await checkout.land({ 'a.rot': 'nopq\n' });
    expect(user.read('a.rot')).toBe('abcd\n');

    user.git('config', 'filter.rot.smudge', 'false');
    await expectRefusal(checkout, { 'b.rot': 'nop\n' }, ['b.rot'], /filter/);
    user.git('config', 'filter.rot.required', 'true');
    await expectRefusal(checkout, { 'b.rot': 'nop\n' }, ['b.rot'], /smudge filter rot failed/);
  });

  it('is refused outside a sparse checkout, and goes through inside it', async () => {
    const checkout = await Checkout.of({ 'in/a': 'a\n', 'out/b': 'b\n' });
    checkout.user.git('sparse-checkout', 'set', '--sparse-index', 'in');
    await expectRefusal(checkout, { 'out/b': 'B\n' }, ['out/b'], /sparse-checkout add/);
    await checkout.land({ 'in/a': 'A\n' });
    expect(checkout.user.git('status', '--short')).toBe(' M in/a');
  });

  it('is refused for names that a case-insensitive file system cannot tell apart', async () => {
    const checkout = await Checkout.of({ Readme: 'a\n' });
    checkout.user.git('config', 'core.ignoreCase', 'true');
    await expectRefusal(checkout, { Readme: null, README: 'a\n' }, ['README', 'Readme'], /case/);
  });
});

describe('a landing that the user gets ahead of', () => {
  const edits = { a: 'A\n', b: 'B\n', 'new/c': 'C\n' };
  const moves: [string, (checkout: Checkout) => unknown, string, string][] = [
    ['edits a target', ({ user }) => user.write({ b: 'x\n' }), 'stale', 'b'],
    ['deletes a target', (checkout) => checkout.remove('b'), 'stale', 'b'],
    ['creates a target', ({ user }) => user.write({ 'new/c': 'mine\n' }), 'conflict', 'new/c'],
    ['links a parent', ({ user }) => symlinkSync(scratchFolder(), user.path('new')), 'conflict', 'new'],
  ];

  it.each(moves)('changes nothing, prepared or not, when the user %s', async (_, move, code, file) => {
    const checkout = await Checkout.of({ a: 'a\n', b: 'b\n' });
    const change = await checkout.change(edits);
    const landing = await prepareLanding(checkout.repository, change);
    move(checkout);
    const disk = checkout.disk();
    const refusal = { code, details: { files: [file] } };
    await expect(prepareLanding(checkout.repository, change)).rejects.toMatchObject(refusal);
    await expect(applyLanding(checkout.repository, landing)).rejects.toMatchObject(refusal);
    expect(checkout.disk()).toEqual(disk);
  });
});
