import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { inject, onTestFinished, vi } from 'vitest';
import { scratchFolder } from '../support/repository';
import { serveLoopback } from '../support/scripted-endpoint';
import { GO_TEMPLATE, tinyModel } from './tiny-model';

declare module 'vitest' {
  interface ProvidedContext {
    programs: Record<string, string>;
  }
}

export interface RealServer {
  origin: string;
  log(): string;
  /** A request that does not go through Deputy. */
  post(path: string, body: object): Promise<Response>;
}

const ANSWER_TOKENS = 8;

/** Runs until the test ends. */
async function start(
  program: string,
  readyAt: string,
  command: (port: string) => { args: string[]; env?: Record<string, string> },
): Promise<RealServer> {
  const { origin, close } = await serveLoopback(() => {});
  await close();
  const { args, env } = command(new URL(origin).port);
  const server = execa(inject('programs')[program]!, args, {
    // No proxy, and none of the user's own settings for these programs.
    extendEnv: false,
    env: { HOME: process.env.HOME, PATH: process.env.PATH, ...env },
    buffer: false,
    stdout: 'ignore',
    reject: false,
  });
  let log = '';
  server.stderr.on('data', (bytes) => (log += bytes));
  onTestFinished(async () => void (server.kill(), await server));
  const isReady = () =>
    fetch(origin + readyAt).then(
      ({ ok }) => ok,
      () => false,
    );
  await vi
    .waitUntil(isReady, { timeout: 60_000 })
    .catch(() => Promise.reject(new Error(`${program} did not start.\n${log}`)));
  return {
    origin,
    log: () => log,
    post: (path, body) =>
      fetch(origin + path, { method: 'POST', body: Buffer.isBuffer(body) ? body : JSON.stringify(body) }),
  };
}

/** Serves one model, as `tiny`. */
export function startLlamaCpp({ contextTokens = 32_768, calls = false } = {}): Promise<RealServer> {
  const file = join(scratchFolder(), 'tiny.gguf');
  writeFileSync(file, tinyModel({ calls }));
  const options = `--alias tiny --jinja --offline --no-webui --threads 1 --parallel 1 --ctx-size ${contextTokens} --predict ${ANSWER_TOKENS}`;
  return start('llama-server', '/health', (port) => ({
    args: ['--model', file, '--host', '127.0.0.1', '--port', port, ...options.split(' ')],
  }));
}

/** Serves `tiny`, and `plain`, whose template has no tools. */
export async function startOllama({ calls = false } = {}): Promise<RealServer> {
  const server = await start('ollama', '/api/version', (port) => ({
    args: ['serve'],
    env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_MODELS: scratchFolder(), OLLAMA_NO_CLOUD: '1' },
  }));
  const post = async (path: string, body: object) => {
    const response = await server.post(path, body);
    if (!response.ok) throw new Error(`Ollama refused ${path}: ${await response.text()}`);
  };
  const weights = tinyModel({ calls });
  const digest = `sha256:${createHash('sha256').update(weights).digest('hex')}`;
  await post(`/api/blobs/${digest}`, weights);
  for (const [model, template] of Object.entries({ tiny: GO_TEMPLATE, plain: '{{ .Prompt }}' })) {
    const parameters = { num_predict: ANSWER_TOKENS, num_thread: 1 };
    await post('/api/create', { model, template, files: { 'tiny.gguf': digest }, parameters, stream: false });
  }
  return server;
}
