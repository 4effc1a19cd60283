import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';

export interface Place {
  program: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export function writeSettings(home: string, values: Record<string, unknown>) {
  const entries = Object.entries(values).map(([key, value]) => [`deputy.${key}`, value]);
  writeFileSync(join(home, 'settings.json'), JSON.stringify(Object.fromEntries(entries)));
}

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** Starts the built command in a process group of its own: in a pipe, or on a real terminal from util-linux's `script`. */
export function start({ program, cwd, env }: Place, args: string[], { terminal = false } = {}) {
  const line = [process.execPath, program, ...args];
  const [file, ...rest] = terminal
    ? ['script', '-qefc', `stty cols 100 rows 40; exec ${line.map(quoted).join(' ')}`, '/dev/null']
    : line;
  const child = spawn(file!, rest, { cwd, env: { ...env, TERM: 'xterm', SHELL: '/bin/sh' }, detached: true });
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (seen[name] += text));
  const ended = once(child, 'close').then(([status]) => ({ status, ...seen }));
  onTestFinished(
    () => void (child.exitCode === null && child.signalCode === null && process.kill(-child.pid!, 'SIGKILL')),
  );
  return {
    ended,
    type: (keys: string) => child.stdin.write(keys),
    signalGroup: (signal: string) => process.kill(-child.pid!, signal),
    shows: (text: RegExp) => expect.poll(() => seen.stdout + seen.stderr, { timeout: 60_000 }).toMatch(text),
  };
}
