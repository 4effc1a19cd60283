import type { Credentials } from './credentials';
import type { Grants, Proxy } from './proxy';

export interface Policy {
  /** The worktree, its temporary folder and its caches. */
  writable: string[];
  /** Files inside those that must stay as they are. */
  frozen: string[];
  gitDir: string;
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
  emptyFile: string;
  searchPath: string;
}

export interface Wrapped {
  commandLine: string;
  release?: () => void;
}
