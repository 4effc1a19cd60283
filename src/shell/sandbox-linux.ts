import { access, chmod, constants } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { bubblewrap } from './bubblewrap';
import { buildView, type CoveredCheckout } from './checkout-view';
import type { Confinement, Wrapped } from './confinement';
import { getApplySeccompBinaryPathAsync, quote } from './runtime';
import { placesOfOtherSockets, realPaths } from './sockets';

/** Where the runtime offers the proxy inside the sandbox's own network. */
const PROXY_PORT = 3128;

export async function wrapOnLinux(command: string, confinement: Confinement): Promise<Wrapped> {
  const { writable, credentials, sockets, proxy, proxySocket, assets, checkout, emptyFile } = confinement;
  const hidden = sockets.length > 0 ? await placesOfOtherSockets(sockets, writable) : [];
  const programs = await realPaths(confinement.searchPath.split(':'));
  const prelude = [
    // Version managers put links to their programs among the sockets.
    ...(sockets.length > 0 ? [`export PATH=${quote([programs.join(':')])}`] : []),
    ...(proxy ? openPorts(confinement.grants.ports, proxy.token) : []),
  ];
  return bubblewrap({
    command: [...prelude, command].join('\n'),
    commandId: 'deputy',
    needsNetworkRestriction: proxy !== undefined,
    httpSocketPath: proxySocket,
    socksSocketPath: proxySocket,
    proxyAuthToken: proxy?.token,
    javaAgentJarPath: confinement.javaAgent,
    allowAllUnixSockets: sockets.length > 0,
    seccompConfig: { applyPath: await socketFilter(assets) },
    readConfig: {
      denyOnly: [...credentials.folders, ...hidden],
      allowWithinDeny: [confinement.gitDir, proxySocket, ...sockets, ...programs],
    },
    writeConfig: { allowOnly: writable, denyWithinAllow: confinement.frozen },
    maskedFileBinds: [
      // Package managers stop at a settings file that they cannot read, so it is shown as empty.
      ...credentials.files.map((realPath) => ({ realPath, fakePath: emptyFile })),
      ...(checkout ? await mountsOver(checkout, join(dirname(emptyFile), 'view')) : []),
    ],
    // The runtime would search the editor's own working folder for files to protect. None there is writable.
    ripgrepConfig: { command: 'true' },
  });
}

/** The runtime mounts each `fakePath` read-only at its `realPath`, in order, and a folder serves as well as a file. */
async function mountsOver(
  checkout: CoveredCheckout,
  view: string,
): Promise<{ realPath: string; fakePath: string }[]> {
  await buildView(view, checkout);
  return [
    { realPath: checkout.path, fakePath: view },
    ...checkout.kept.map((folder) => ({ realPath: folder, fakePath: folder })),
  ];
}

/** The program that forbids Unix sockets. The runtime would go on without it, and leave Docker's within reach. */
async function socketFilter(assets: string | undefined): Promise<string> {
  const program = assets
    ? join(assets, 'vendor', 'seccomp', process.arch, 'apply-seccomp')
    : await getApplySeccompBinaryPathAsync();
  if (!program) throw new Error(`It has no socket filter for ${process.arch} processors.`);
  // A package made on Windows carries no execute permission.
  await access(program, constants.X_OK).catch(() => chmod(program, 0o755));
  return program;
}

/** Shell lines that carry each granted port to the machine's own, and wait until they and the proxy listen. */
function openPorts(granted: number[], token: string): string[] {
  const ports = [...new Set(granted)].filter((port) => port !== PROXY_PORT);
  const forwarders = ports.map(
    (port) =>
      `socat TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr ` +
      `PROXY:127.0.0.1:localhost:${port},proxyport=${PROXY_PORT},proxyauth=srt:${token} >/dev/null 2>&1 &`,
  );
  const listening = [PROXY_PORT, ...ports].map(
    (port) => `grep -qsiE ':0*${port.toString(16)} 0+:0000 0A' /proc/net/tcp /proc/net/tcp6`,
  );
  return [...forwarders, `for _ in {1..200}; do ${listening.join(' && ')} && break; sleep 0.01; done`];
}
