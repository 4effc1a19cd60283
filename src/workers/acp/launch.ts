import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Allowance } from '../../shell/shell';
import type { Runner } from './known';
import { fromHome } from './runners';
import type { Stage } from './stage';

const NAMES_AN_ENDPOINT = /_(BASE_URL|ENDPOINT)$/;
const LOOPBACK = /^(localhost|127\.0\.0\.1)$/;

/** No argument is read by the shell. */
export function commandLineOf({ command, args }: Runner, platform = process.platform): string {
  const quote = (word: string): string => {
    if (/^[\w./=:@-]+$/.test(word)) return word;
    return platform === 'win32' ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
  };
  return [command, ...args].map(quote).join(' ');
}

/** The sandbox can open or freeze only what exists. */
async function made(path: string): Promise<string> {
  const full = resolve(fromHome(path));
  await mkdir(path.endsWith('/') ? full : dirname(full), { recursive: true, mode: 0o700 });
  if (!path.endsWith('/')) {
    const blank = path.endsWith('.json') ? '{}\n' : '';
    await writeFile(full, blank, { flag: 'wx', mode: 0o600 }).catch(() => undefined);
  }
  return full;
}

function trustIn(folder: string, stage: Stage): Record<string, string> | undefined {
  const { trust } = stage.runner;
  if (trust?.unless.some((name) => existsSync(join(folder, name)))) return undefined;
  return folder.length <= stage.root.length ? trust?.env : trustIn(dirname(folder), stage);
}

/** A runner's own variables, folders and provider, and the port of Deputy's tools. */
export async function allowanceFor(stage: Stage, port: number): Promise<Allowance> {
  const { runner, sandboxed } = stage;
  const inherited = Object.entries(process.env).filter(([name]) => runner.variables?.test(name));
  const env = {
    ...(Object.fromEntries(inherited) as Record<string, string>),
    ...trustIn(stage.folder, stage),
    ...runner.env,
  };
  const endpoints = Object.entries(env).flatMap(([name, value]) =>
    NAMES_AN_ENDPOINT.test(name) && URL.canParse(value) ? new URL(value) : [],
  );
  const local = endpoints.filter(({ hostname }) => LOOPBACK.test(hostname));
  const [writable = [], frozen = []] = await Promise.all(
    (sandboxed ? [runner.state, runner.frozen] : []).map((paths) => Promise.all(paths.map(made))),
  );
  return {
    env,
    hosts: [...runner.hosts, ...endpoints.filter((url) => !local.includes(url)).map(({ host }) => host)],
    ports: [port, ...local.map((url) => Number(url.port || 80))],
    writable,
    frozen,
    // On a Mac, that is where agents keep a sign-in.
    readable: [join(homedir(), 'Library/Keychains')],
  };
}
