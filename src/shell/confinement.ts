import type { CoveredCheckout } from './checkout-view';
import type { Credentials } from './credentials';
import type { Grants, Proxy } from './proxy';

export interface Policy {
  /** The worktree, its temporary folder and its caches. */
  writable: string[];
  /** Files inside those that must stay as they are. */
  frozen: string[];
  /** Credentials that are this program's own. */
  own?: string[];
  gitDir: string;
  checkout?: CoveredCheckout;
  /** Set-up has the whole network. Everything else has only what is granted. */
  installing: boolean;
  grants: Grants;
  assets?: string;
}

/** What a platform needs to confine one command. */
export interface Confinement extends Policy {
  credentials: Credentials;
  sockets: string[];
  proxy?: Proxy;
  proxySocket: string;
  /** In a folder of this command's own, which it cannot write. */
  emptyFile: string;
  /** Java ignores the proxy's variables unless this jar is loaded. */
  javaAgent?: string;
  searchPath: string;
}

export interface Wrapped {
  commandLine: string;
  release?: () => Promise<void>;
}
