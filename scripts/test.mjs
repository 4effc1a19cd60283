// Runs every stage even after one fails, so that one run tells all that is wrong.
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { projectRoot } from '../esbuild.mjs';
import { requireBrowser, requireCodeServer } from './editors/programs.mjs';

requireBrowser();
await requireCodeServer();

const total = { passed: 0, failed: 0 };
const broken = [];

async function stage(name, ...args) {
  console.log(`\n== ${name}`);
  const shown = ['pipe', 'inherit'];
  const { failed, stdout } = await execa('npm', ['run', '-s', name, '--', ...args], {
    cwd: projectRoot,
    stdout: shown,
    stderr: 'inherit',
    reject: false,
  });
  const summary =
    stripVTControlCharacters(stdout)
      .match(/^(\s+Tests|host:) .*$/gm)
      ?.at(-1) ?? '';
  const counted = (word) => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  total.passed += counted('passed');
  total.failed += Math.max(counted('failed'), Number(failed));
  if (failed) broken.push(name);
}

// The host suite mostly waits for its editor, which leaves a core for the other two.
await Promise.all(['lint', 'typecheck', 'test:host'].map((name) => stage(name)));
await stage('test:engine');
await stage('test:ui', '--mode=main');

if (broken.length > 0) console.error(`\nThese stages failed: ${broken.join(', ')}`);
console.log(`\n${total.passed} passed, ${total.failed} failed`);
process.exitCode = broken.length > 0 ? 1 : 0;
