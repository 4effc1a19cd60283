import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo, ListenOptions, Socket } from 'node:net';
import type { Settings } from '../contract/settings';
import {
  canonicalizeHost,
  createHttpProxyServer,
  createResolvedAddressGuard,
  matchesDomainPatternWithPort,
  resolveParentProxy,
} from './runtime';

export type Grants = Settings['sandboxGrants'];

const REFUSALS_KEPT = 5;

/** One command's only way to the network. */
export interface Proxy {
  token: string;
  /** Absent when it listens on a socket file. */
  port?: number;
  refused(): string[];
  close(): void;
}

export async function startProxy(grants: Grants, address: ListenOptions): Promise<Proxy> {
  const allowedDomains = [
    ...grants.hosts.map(hostPattern),
    ...grants.ports.map((port) => `localhost:${port}`),
  ];
  // Keeps a granted name from resolving to this machine or to a cloud's metadata service.
  const guard = createResolvedAddressGuard({ allowedDomains });
  const refused = new Set<string>();
  const connections = new Set<Socket>();
  const token = randomBytes(16).toString('hex');

  const server = createHttpProxyServer({
    proxyAuthToken: token,
    parentProxy: resolveParentProxy(undefined),
    lookupFor: (port) => guard.lookupFor(port),
    filter: (port, requested) => {
      const host = canonicalizeHost(requested);
      if (host && allowedDomains.some((pattern) => matchesDomainPatternWithPort(host, port, pattern)))
        return true;
      if (refused.size < REFUSALS_KEPT) refused.add(`${host ?? 'a malformed host'}:${port}`);
      return false;
    },
  });
  server.on('connection', (socket) =>
    connections.add(socket.once('close', () => connections.delete(socket))),
  );
  await once(server.listen(address), 'listening');

  return {
    token,
    port: address.path ? undefined : (server.address() as AddressInfo).port,
    refused: () => [...refused],
    close() {
      server.close();
      for (const socket of connections) socket.destroy();
    },
  };
}

/** People paste a URL where a host is asked for. */
function hostPattern(typed: string): string {
  return typed
    .trim()
    .replace(/^[a-z][a-z\d+.-]*:\/\//i, '')
    .replace(/\/.*/, '');
}
