import { dirname } from 'node:path';
import type { Confinement, Wrapped } from './confinement';
import { wrapCommandWithSandboxMacOS } from './runtime';

const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/tty', '/dev/dtracehelper'];

export function wrapOnMacOS(command: string, confinement: Confinement): Wrapped {
  const { writable, frozen, credentials, proxy, installing, grants, emptyFile, checkout } = confinement;
  const wrap = (): string =>
    wrapCommandWithSandboxMacOS({
      command,
      needsNetworkRestriction: proxy !== undefined,
      httpProxyPort: proxy?.port,
      proxyAuthToken: proxy?.token,
      javaAgentJarPath: confinement.javaAgent,
      // Tests listen on ports that nobody knows beforehand, and a profile opens all of loopback or one port.
      allowLocalBinding: true,
      // Go asks the system's trustd to verify a certificate.
      enableWeakerNetworkIsolation: installing || grants.hosts.length > 0,
      allowUnixSockets: [...confinement.sockets, ...writable],
      // A hidden file cannot be shown as empty here, and package managers stop at one that they may not read.
      setEnvVars: installing ? undefined : { npm_config_userconfig: emptyFile },
      readConfig: {
        denyOnly: [...credentials.folders, ...credentials.files, ...(checkout ? [checkout.path] : [])],
        allowWithinDeny: [...writable, ...(checkout?.kept ?? [])],
      },
      writeConfig: { allowOnly: [...writable, ...DEVICES], denyWithinAllow: frozen },
    });
  return { commandLine: asIfIn(dirname(emptyFile), wrap) };
}

/**
 * The runtime forbids writing any .git/config, .git/hooks, .idea or .vscode below `process.cwd()`. That is `/` in a
 * desktop editor, so even a test's own `git init` would fail. `work` is synchronous, so no other code sees the change.
 */
function asIfIn(folder: string, work: () => string): string {
  const { cwd } = process;
  process.cwd = () => folder;
  try {
    return work();
  } finally {
    process.cwd = cwd;
  }
}
