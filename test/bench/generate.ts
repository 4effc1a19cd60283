import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { UserRepository } from '../support/repository';

export const pathOf = (n: number) =>
  `src/area${Math.floor(n / 1_000)}/part${Math.floor(n / 50) % 20}/file${n}.ts`;

/** About 3.8 KB, and different in every file. */
function contentOf(n: number) {
  const names = createHash('shake256', { outputLength: 300 }).update(`${n}`).digest('hex').match(/.{10}/g)!;
  return `// file ${n}\n${names.map((name, line) => `export const value_${name} = (input: number) => input + ${line};\n`).join('')}`;
}

function* importStream(files: number) {
  yield 'commit refs/heads/main\ncommitter Bench <bench@example.invalid> 1700000000 +0000\ndata 5\nStart\n';
  for (let n = 0; n < files; n++) {
    const content = contentOf(n);
    yield `M 644 inline ${pathOf(n)}\ndata ${content.length}\n${content}\n`;
  }
}

/** A packed repository with 20 modified files and 5 untracked ones. */
export async function generateRepository(root: string, files: number) {
  mkdirSync(root, { recursive: true });
  const repository = new UserRepository(root);
  repository.git('init', '-q', '--initial-branch=main');
  await execa('git', ['fast-import', '--quiet'], { cwd: root, stdin: importStream(files) });
  repository.git('reset', '-q', '--hard');
  // Git reads again any file as new as the index, which no repository in real use is full of.
  await sleep(1_100);
  repository.git('status', '--short');
  for (let n = 1; n <= 20; n++) repository.write({ [pathOf(files - n)]: '// edited\n' });
  for (let n = 0; n < 5; n++) repository.write({ [`notes/${n}.md`]: 'Untracked.\n' });
  return repository;
}

export const PARTS = ['a', 'b', 'c', 'd'];

/** Four modules, each with a test that fails until it is edited, and Deputy's own lockfile. */
export async function generateNpmProject(root: string) {
  const manifest = { ...JSON.parse(readFileSync('package.json', 'utf8')), scripts: {} };
  const parts = PARTS.flatMap((part) => [
    [`src/${part}.mjs`, 'export const value = 1;\n'],
    [
      `test/${part}.test.mjs`,
      `import { expect, test } from 'vitest';\nimport { value } from '../src/${part}.mjs';\ntest('grew', () => expect(value).toBeGreaterThan(1));\n`,
    ],
  ]);
  const repository = new UserRepository(root).write({
    'package.json': JSON.stringify(manifest),
    'package-lock.json': readFileSync('package-lock.json', 'utf8'),
    '.gitignore': 'node_modules\n',
    ...Object.fromEntries(parts),
  });
  repository.git('init', '-q');
  repository.commit('Start');
}
