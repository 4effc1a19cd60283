// The runtime's SandboxManager holds one network policy for a whole process, takes over its signals and
// leaves a bridge running if it is killed. Its parts are used directly, so each command has its own policy.
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import type { Confinement, Policy, Wrapped } from './confinement';
import { findCredentials } from './credentials';
import { nameDenial } from './denial';
import { execute, type ExecuteOptions, type Execution } from './execute';
import { startProxy, type Proxy } from './proxy';
import { wrapOnLinux } from './sandbox-linux';
import { grantedSockets } from './sockets';

/** The command travels in a variable, so that no layer of the wrapping has to quote it. */
const INNERMOST = 'export TMPDIR="$TMP"; exec bash -c "$DEPUTY_COMMAND"';
const MACOS_DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/tty', '/dev/dtracehelper'];

export async function runSandboxed(
  command: string,
  policy: Policy,
  options: ExecuteOptions,
): Promise<Execution & { denial?: string }> {
  const onLinux = process.platform === 'linux';
  const credentials = await findCredentials(policy.installing);
  const sockets = policy.installing ? [] : await grantedSockets(policy.grants.sockets);
  const folder = await mkdtemp(join(await realpath(tmpdir()), 'deputy-'));
  const [proxySocket, emptyFile] = [join(folder, 'proxy'), join(folder, 'empty')];
  let proxy: Proxy | undefined;
  let wrapped: Wrapped | undefined;
  try {
    await writeFile(emptyFile, '');
    if (!policy.installing) {
      proxy = await startProxy(
        policy.grants,
        onLinux ? { path: proxySocket } : { host: '127.0.0.1', port: 0 },
      );
    }
    const searchPath = options.env.PATH ?? '';
    const confinement = { ...policy, credentials, sockets, proxy, proxySocket, emptyFile, searchPath };
    wrapped = onLinux ? await wrapOnLinux(INNERMOST, confinement) : wrapOnMacOS(INNERMOST, confinement);

    const env = { ...options.env, DEPUTY_COMMAND: command };
    const execution = await execute(wrapped.commandLine, { ...options, env });
    if (execution.exitCode === 0 || execution.ended === 'cancelled') return execution;
    const denial = nameDenial({
      output: execution.output,
      refusedHosts: proxy?.refused() ?? [],
      hiddenPaths: [...credentials.folders, ...credentials.files],
      gitDir: policy.gitDir,
      network: policy.installing,
    });
    return { ...execution, denial };
  } finally {
    wrapped?.release?.();
    proxy?.close();
    await rm(folder, { recursive: true, force: true });
  }
}

export function wrapOnMacOS(command: string, confinement: Confinement): Wrapped {
  const { writable, frozen, credentials, proxy } = confinement;
  return {
    commandLine: wrapCommandWithSandboxMacOS({
      command,
      needsNetworkRestriction: proxy !== undefined,
      httpProxyPort: proxy?.port,
      proxyAuthToken: proxy?.token,
      // Commands share the machine's loopback here, and the runtime opens all of it or none.
      allowLocalBinding: confinement.grants.ports.length > 0,
      allowUnixSockets: [...confinement.sockets, ...writable],
      readConfig: { denyOnly: [...credentials.folders, ...credentials.files], allowWithinDeny: writable },
      writeConfig: { allowOnly: [...writable, ...MACOS_DEVICES], denyWithinAllow: frozen },
    }),
  };
}
