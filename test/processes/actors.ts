import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as esbuild from 'esbuild';
import { onTestFinished } from 'vitest';
import { hostOptions } from '../../esbuild.mjs';
import { scratchFolder } from '../support/repository';
import type { UserRepository } from '../support/repository';

const RELEASE = 'fd687ba';

/** A shallow clone lacks the first release. */
export const hasRelease = spawnSync('git', ['cat-file', '-e', `${RELEASE}^{tree}`]).status === 0;
export const hasNamespaces = spawnSync('unshare', ['-rn', 'true']).status === 0;

async function bundle(entry: string) {
  const outfile = join(scratchFolder(), 'actor.cjs');
  await esbuild.build({
    ...hostOptions,
    entryPoints: [entry],
    outfile,
    nodePaths: [resolve('node_modules')],
  });
  return outfile;
}

export const buildActor = () => bundle('test/processes/actor.ts');

export function buildReleasedActor() {
  const source = scratchFolder();
  const archive = execFileSync('git', ['archive', RELEASE, 'src', 'test/support'], { maxBuffer: 2 ** 26 });
  execFileSync('tar', ['-x', '-C', source], { input: archive });
  mkdirSync(join(source, 'test/processes'));
  copyFileSync('test/processes/actor.ts', join(source, 'test/processes/actor.ts'));
  return bundle(join(source, 'test/processes/actor.ts'));
}

type Round = [tool: string, input: object] | 'hold';

export const writes = (path: string): Round => ['write_file', { path, content: `${path}\n` }];

export function request(scope: string[], ...rounds: Round[]) {
  return {
    description: 'A task',
    scope,
    prompt: `rounds:${Buffer.from(JSON.stringify(rounds)).toString('hex')}`,
  };
}

interface ActorOptions {
  passive?: boolean;
  settings?: object;
  /** In a network namespace of its own. */
  apart?: boolean;
  env?: Record<string, string>;
}

export function startActor(program: string, repository: UserRepository, options: ActorOptions = {}) {
  const settings = { verify: { commands: ['true'] }, ...options.settings };
  const given = { folder: repository.root, userDir: scratchFolder(), passive: options.passive, settings };
  const [command, ...args] = [...(options.apart ? ['unshare', '-rn'] : []), process.execPath, program];
  const child = spawn(command!, [...args, JSON.stringify(given)], {
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    env: { ...process.env, ...options.env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout!.on('data', (text) => (output.stdout += text));
  child.stderr!.on('data', (text) => (output.stderr += text));
  const exited = once(child, 'close').then(([code]) => ({ code, ...output }));
  const kill = () => (child.kill('SIGKILL'), exited);
  onTestFinished(async () => void (await kill()));

  let calls = 0;
  /** Calls a method of its engine, such as `gate.merge`, or one of actor.ts's own. */
  function call<Value = { id: string }>(path: string, ...callArgs: unknown[]) {
    const id = (calls += 1);
    child.send({ id, path, args: callArgs });
    return new Promise<Value>((fulfil, reject) => {
      const hear = (reply: { id: number; value: Value; error?: { message: string } }) => {
        if (reply.id !== id) return;
        child.off('message', hear);
        if (reply.error) reject(Object.assign(new Error(), reply.error));
        else fulfil(reply.value);
      };
      child.on('message', hear);
      void exited.then(({ stderr }) => reject(new Error(`The process ended. ${stderr}`)));
    });
  }
  return { call, kill, exited, output, signal: (signal: NodeJS.Signals) => child.kill(signal) };
}
