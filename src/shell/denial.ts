export interface DenialEvidence {
  output: string;
  /** What the proxy turned away, as `host:port`. */
  refusedHosts: string[];
  hiddenPaths: string[];
  gitDir: string;
  /** The user's checkout, if it was covered. */
  checkout?: string;
  network: boolean;
}

export const GIT_DENIAL =
  "The sandbox denied a write to git's folder: status, diff and log work there, but not add, commit or stash.";

const GRANTS = 'deputy.sandboxGrants';
const UNREADABLE = /No such file|ENOENT|Permission denied|EACCES|not permitted|EPERM/i;
const READ_ONLY = /Read-only file system|EROFS/i;
const SOCKET = /(connect|listen) EPERM|(socket|connect|bind).{0,200}not permitted/i;
const NO_ROUTE =
  /Network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|Could not resolve host|name resolution/i;
const NO_LISTENER = /ECONNREFUSED|Connection refused|Failed to connect to (localhost|127\.)/i;
const QUOTED_CHARACTERS = 300;

/**
 * What the sandbox kept a failed command from doing, if anything. The system does not report its refusals, so
 * all but the proxy's are read from the command's own errors. A denial is therefore a hint, never a permission.
 */
export function nameDenial(evidence: DenialEvidence): string | undefined {
  const { refusedHosts, hiddenPaths, gitDir, checkout, network } = evidence;
  if (refusedHosts.length > 0) {
    return `The sandbox denied a connection to ${refusedHosts.join(', ')}. The user can grant hosts in ${GRANTS}.`;
  }

  const lines = evidence.output.split('\n').map((line) => line.trim().slice(0, 2_000));
  const first = (pattern: RegExp): string | undefined => lines.find((line) => pattern.test(line));
  const said = (line: string): string => `The command said: ${line.slice(0, QUOTED_CHARACTERS)}`;

  const hidden = hiddenPaths.find((path) =>
    lines.some((line) => line.includes(path) && UNREADABLE.test(line)),
  );
  if (hidden) return `The sandbox denied reading ${hidden}, which holds credentials.`;

  const covered = checkout && lines.find((line) => line.includes(`${checkout}/`) && UNREADABLE.test(line));
  if (covered)
    return `The sandbox hides the user's own checkout. Use a path relative to the worktree. ${said(covered)}`;

  const socket = first(SOCKET);
  if (socket)
    return `The sandbox denied a socket. The user can grant ports and sockets in ${GRANTS}. ${said(socket)}`;

  // macOS gives no error of its own for a write.
  const write = first(READ_ONLY) ?? (process.platform === 'darwin' ? first(/not permitted/i) : undefined);
  if (write?.includes(gitDir)) return `${GIT_DENIAL} ${said(write)}`;
  if (write) return `The sandbox denied a write outside the worktree and $TMPDIR. ${said(write)}`;

  if (network) return undefined;
  const host = first(NO_ROUTE);
  if (host) return `The sandbox denied the network. The user can grant hosts in ${GRANTS}. ${said(host)}`;
  const port = first(NO_LISTENER);
  return (
    port &&
    `The sandbox may have denied a local port: a server outside it is reached only if the user grants its port in ${GRANTS}. ${said(port)}`
  );
}
