import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { applyLanding, type Landing } from '../../src/git/landing/landing';
import { recoverLanding } from '../../src/git/landing/recovery';
import { scratchFolder } from '../support/repository';
import { Checkout } from './checkout';

vi.mock('node:fs/promises', async (original) => {
  const real = await original<typeof import('node:fs/promises')>();
  return { ...real, rename: vi.fn(real.rename) };
});

const program = join(scratchFolder(), 'killed-landing.cjs');

beforeAll(async () => {
  const entryPoints = ['test/git/killed-landing.ts'];
  await build({ entryPoints, outfile: program, bundle: true, platform: 'node', minify: true });
});

/** False if it finished before that write. */
function killedAt(write: number, action: 'apply' | 'recover', { user }: Checkout, landing: Landing): boolean {
  const run = spawnSync(process.execPath, [
    program,
    user.root,
    action,
    JSON.stringify(landing),
    String(write),
  ]);
  expect(run.stderr.toString()).toBe('');
  return run.status !== 0;
}

async function mixedLanding(): Promise<{ checkout: Checkout; landing: Landing }> {
  const checkout = await Checkout.of({ secret: 's\n', file: 'f\n', 'gone/x': 'x\n' });
  chmodSync(checkout.user.write({ secret: 'uncommitted\n' }).path('secret'), 0o600);
  const landing = await checkout.prepare({ secret: 'S\n', file: null, 'file/inner': 'i\n', 'gone/x': null });
  return { checkout, landing };
}

async function threeFiles(): Promise<{ checkout: Checkout; landing: Landing }> {
  const checkout = await Checkout.of({ a: 'a\n', b: 'b\n', c: 'c\n' });
  return { checkout, landing: await checkout.prepare({ a: 'A\n', b: 'B\n', c: 'C\n' }) };
}

function contents({ user }: Checkout): string {
  return ['a', 'b', 'c'].map((file) => user.read(file).trim()).join(' ');
}

describe('a landing ended by SIGKILL', () => {
  it('is wholly before or wholly after at every write, even once git has pruned', async () => {
    const { checkout, landing } = await mixedLanding();
    const before = checkout.disk();
    checkout.user.git('gc', '-q', '--prune=now');
    const halfDone = new Set<string>();
    for (let write = 0; killedAt(write, 'apply', checkout, landing); write++) {
      halfDone.add(JSON.stringify(checkout.disk()));
      const recovery = await recoverLanding(checkout.repository, landing);
      expect(await recoverLanding(checkout.repository, landing)).toEqual(recovery);
      expect(recovery.leftAlone).toEqual([]);
      if (recovery.outcome === 'landed') break;
      expect(checkout.disk()).toEqual(before);
    }
    expect(halfDone.size).toBeGreaterThanOrEqual(6);
    expect(checkout.disk()).toEqual({
      secret: '600 S\n',
      file: 'folder',
      'file/inner': expect.stringMatching(/ i\n$/),
    });
    expect(readdirSync(checkout.user.path('.git'), { recursive: true }).join()).not.toContain('.lock');
  });

  it('is put back although its recovery is killed too, again and again', async () => {
    const { checkout, landing } = await mixedLanding();
    const before = checkout.disk();
    killedAt(5, 'apply', checkout, landing);
    expect([checkout.user.has('file/inner'), checkout.user.read('secret')]).toEqual([true, 'uncommitted\n']);
    let write = 0;
    while (killedAt(write, 'recover', checkout, landing)) write++;
    expect(write).toBeGreaterThan(2);
    expect(checkout.disk()).toEqual(before);
  });

  it('leaves alone, and names, a file that the user edited before it was reached', async () => {
    const { checkout, landing } = await threeFiles();
    killedAt(5, 'apply', checkout, landing);
    expect(contents(checkout)).toBe('A B c');
    expect(checkout.files((await checkout.snapshot()).tree)).toEqual(['a', 'b', 'c']);
    checkout.user.write({ c: 'mine\n' });
    for (let run = 0; run < 2; run++) {
      expect(await recoverLanding(checkout.repository, landing)).toEqual({
        outcome: 'rolled-back',
        leftAlone: ['c'],
      });
    }
    expect(contents(checkout)).toBe('a b mine');
  });

  it('counts as landed if it had finished, whatever the user has edited since', async () => {
    const { checkout, landing } = await threeFiles();
    await applyLanding(checkout.repository, landing);
    checkout.user.write({ c: 'mine\n' });
    expect(await recoverLanding(checkout.repository, landing)).toEqual({
      outcome: 'landed',
      leftAlone: ['c'],
    });
    expect(contents(checkout)).toBe('A B mine');
  });
});

describe('a landing that stops half done', () => {
  const realRename = vi.mocked(rename).getMockImplementation()!;
  const busy = new Error('EBUSY: resource busy');

  it('is put back when a file cannot be replaced', async () => {
    const { checkout, landing } = await mixedLanding();
    const before = checkout.disk();
    vi.mocked(rename).mockImplementationOnce(realRename).mockRejectedValueOnce(busy);
    await expect(applyLanding(checkout.repository, landing)).rejects.toThrow(/Nothing was changed.*EBUSY/);
    expect(checkout.disk()).toEqual(before);
  });

  it('is put back when the user saves a later file in the middle of it', async () => {
    const { checkout, landing } = await threeFiles();
    vi.mocked(rename).mockImplementationOnce((from, to) => {
      checkout.user.write({ c: 'mine\n' });
      return realRename(from, to);
    });
    await expect(applyLanding(checkout.repository, landing)).rejects.toMatchObject({ code: 'stale' });
    expect([contents(checkout), Object.keys(checkout.disk())]).toEqual(['a b mine', ['a', 'b', 'c']]);
  });

  it('says so if it cannot be put back, and can be recovered later', async () => {
    const { checkout, landing } = await threeFiles();
    const before = checkout.disk();
    vi.mocked(rename)
      .mockImplementationOnce(realRename)
      .mockRejectedValueOnce(busy)
      .mockRejectedValueOnce(busy);
    await expect(applyLanding(checkout.repository, landing)).rejects.toMatchObject({
      code: 'storage',
      details: { files: ['a'] },
    });
    expect((await recoverLanding(checkout.repository, landing)).outcome).toBe('rolled-back');
    expect(checkout.disk()).toEqual(before);
  });
});
