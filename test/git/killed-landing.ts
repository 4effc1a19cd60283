// A program that runs a landing or its recovery, and is sent SIGKILL just before its Nth write.
import fs from 'node:fs/promises';
import { Repository } from '../../src/git/core/repository';
import { applyLanding, type Landing } from '../../src/git/landing/landing';
import { recoverLanding } from '../../src/git/landing/recovery';

const [root, action, json, count] = process.argv.slice(2) as [string, string, string, string];
let left = Number(count);

for (const name of ['open', 'symlink', 'rename', 'unlink', 'rmdir'] as const) {
  const real = fs[name] as (...args: unknown[]) => unknown;
  Reflect.set(fs, name, (...args: unknown[]) => {
    if (left-- === 0) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  });
}

void Repository.open(root).then(async (repository) => {
  await (action === 'apply' ? applyLanding : recoverLanding)(repository, JSON.parse(json) as Landing);
  repository.dispose();
});
