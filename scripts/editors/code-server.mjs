import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';

const START_TIMEOUT_MS = 120_000;

function invocation(program, profile, env) {
  // From an editor's terminal these would hand the job to that editor.
  const inherited = Object.entries(env).filter(
    ([name]) => !/^(VSCODE_(?!OPTIONS$)|CODE_SERVER_|(HASHED_)?PASSWORD$)/.test(name),
  );
  return {
    flags: ['--config', join(profile.root, 'code-server.yaml'), ...profile.flags],
    env: {
      ...Object.fromEntries(inherited),
      // conda-forge's build needs the Node.js that lies beside it.
      PATH: dirname(program) + delimiter + env.PATH,
      EXTENSIONS_GALLERY: '{}',
    },
  };
}

export async function installVsix(program, profile, vsix) {
  const { flags, env } = invocation(program, profile, process.env);
  await execa(program, [...flags, '--install-extension', vsix], { env, extendEnv: false });
}

/** Serves an editor on loopback. Only tests may leave out the password. */
export async function startCodeServer(
  program,
  profile,
  { password, port = 0, askForTrust = false, env = process.env } = {},
) {
  const base = invocation(program, profile, env);
  const flags = [
    ...base.flags,
    ...['--auth', password ? 'password' : 'none', '--bind-addr', `127.0.0.1:${port}`],
    ...['--session-socket', join(profile.root, 'ipc.sock'), '--disable-telemetry', '--disable-update-check'],
    ...(askForTrust ? [] : ['--disable-workspace-trust']),
  ];
  // A process group of its own lets its extension hosts be ended with it.
  const server = spawn(program, flags, {
    env: { ...base.env, PASSWORD: password },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const ended = once(server, 'exit');
  const kill = () => killGroup(server.pid);
  process.once('exit', kill);
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await ended;
  };
  try {
    return { origin: await announcedOrigin(server, ended), ended, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function announcedOrigin(server, ended) {
  return new Promise((resolve, reject) => {
    let output = '';
    const giveUp = () => reject(new Error(`code-server did not start:\n${output}`));
    const listen = (chunk) => {
      output = (output + chunk).slice(-10_000);
      const origin = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
      if (origin) resolve(origin);
    };
    server.stdout.on('data', listen);
    server.stderr.on('data', listen);
    ended.then(giveUp, reject);
    setTimeout(giveUp, START_TIMEOUT_MS).unref();
  });
}

function killGroup(pid) {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/** The address that opens a folder or a .code-workspace file. */
export function addressOf(origin, path, query = {}) {
  const kind = path.endsWith('.code-workspace') ? 'workspace' : 'folder';
  const pairs = Object.entries({ [kind]: path, ...query });
  return `${origin}/?${pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join('&')}`;
}
