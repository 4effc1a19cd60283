// Runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), 'utf8'));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function matchesLockfile([path, { version, optional }]) {
  if (!existsSync(join(root, path, 'package.json'))) return optional === true;
  return readJson(path, 'package.json').version === version;
}

const oldestNode = readJson('package.json').engines.node.replace('>=', '');
if (process.versions.node.localeCompare(oldestNode, 'en', { numeric: true }) < 0) {
  fail(`Deputy needs Node.js ${oldestNode} or later, and this is ${process.versions.node}.`);
}
if (spawnSync('git', ['--version']).status !== 0)
  fail('Deputy needs git. Install it and put it on the PATH.');

const locked = Object.entries(readJson('package-lock.json').packages).filter(([path]) => path !== '');
if (!locked.every(matchesLockfile)) {
  // The shell finds npm.cmd on Windows.
  const install = spawnSync('npm ci --include=dev --no-audit --no-fund', {
    cwd: root,
    shell: true,
    stdio: 'inherit',
  });
  if (install.status !== 0) fail('The dependencies could not be installed; the reason is above.');
}
