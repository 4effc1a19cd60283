import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Policy, Wrapped } from './confinement';
import { findCredentials } from './credentials';
import { nameDenial } from './denial';
import { execute, type ExecuteOptions, type Execution } from './execute';
import { KEEP_NICENESS } from './process-tree';
import { startProxy, type Proxy } from './proxy';
import { getJavaProxyAgentJarPathAsync } from './runtime';
import { wrapOnLinux } from './sandbox-linux';
import { wrapOnMacOS } from './sandbox-macos';
import { grantedSockets } from './sockets';

/** The command travels in a variable, so that no layer of the wrapping has to quote it. */
const INNERMOST = [
  KEEP_NICENESS,
  'export TMPDIR="$TMP"',
  // Java knows neither TMPDIR nor HOME, and would write to /tmp and ~/.m2.
  'export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS \\"-Djava.io.tmpdir=$TMP\\" \\"-Dmaven.repo.local=$MAVEN_USER_HOME/repository\\""',
  'exec bash -c "$DEPUTY_COMMAND"',
].join('; ');

export async function runSandboxed(
  command: string,
  policy: Policy,
  options: ExecuteOptions,
): Promise<Execution & { denial?: string; refusedHosts: string[] }> {
  const onLinux = process.platform === 'linux';
  const credentials = await findCredentials(policy.installing, policy.own);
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
    const files = { proxySocket, emptyFile, javaAgent: await javaAgentFor(policy) };
    const confinement = { ...policy, ...files, credentials, sockets, proxy, searchPath };
    wrapped = onLinux ? await wrapOnLinux(INNERMOST, confinement) : wrapOnMacOS(INNERMOST, confinement);

    const env = { ...options.env, DEPUTY_COMMAND: command };
    const execution = await execute(wrapped.commandLine, { ...options, env });
    const refusedHosts = proxy?.refused() ?? [];
    if (execution.exitCode === 0 || execution.ended === 'cancelled') return { ...execution, refusedHosts };
    const denial = nameDenial({
      output: execution.output,
      refusedHosts,
      hiddenPaths: [...credentials.folders, ...credentials.files],
      gitDir: policy.gitDir,
      checkout: policy.checkout?.path,
      network: policy.installing,
    });
    return { ...execution, denial, refusedHosts };
  } finally {
    await wrapped?.release?.();
    proxy?.close();
    await rm(folder, { recursive: true, force: true });
  }
}

async function javaAgentFor({ installing, grants, assets }: Policy): Promise<string | undefined> {
  if (installing || grants.hosts.length === 0) return undefined;
  if (assets) return join(assets, 'vendor', 'java-proxy-agent', 'srt-proxy-agent.jar');
  return (await getJavaProxyAgentJarPathAsync()) ?? undefined;
}
