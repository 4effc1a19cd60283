// Usage: npm run test:random [-- SEED | FIRST-LAST]
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { execa } from 'execa';
import { projectRoot } from '../esbuild.mjs';

const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(process.argv[2] ?? '1-1000') ?? [];
const seeds = Array.from({ length: last - first + 1 }, (_, index) => Number(first) + index);
if (seeds.length === 0) {
  console.error('Give one seed, such as 17, or a range, such as 1-50.');
  process.exit(2);
}

// One more than there are cores, since each sometimes waits.
const players = Math.min(seeds.length, availableParallelism() + 1);
const runs = await Promise.all(
  Array.from({ length: players }, (_, player) =>
    execa('vitest', ['run', '--reporter=dot', 'test/tasks/random-work'], {
      cwd: projectRoot,
      preferLocal: true,
      stdio: 'inherit',
      reject: false,
      env: {
        RANDOM_SEEDS: seeds.filter((_, index) => index % players === player).join(),
        // A history flushes many small files, which is slow on a disk.
        ...(!process.env.TMPDIR && existsSync('/dev/shm') && { TMPDIR: '/dev/shm' }),
      },
    }),
  ),
);
process.exitCode = Number(runs.some(({ failed }) => failed));
console.log(process.exitCode ? '\nSome histories failed.' : `\nHistories passed: ${seeds.length}`);
