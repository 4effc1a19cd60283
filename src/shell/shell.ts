import { realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import type { Settings } from '../contract/settings';
import { probeSandbox, type SandboxState } from './availability';
import { canCover, coverCheckout } from './checkout-view';
import { commandEnvironment, isInside, type Environment } from './environment';
import { execute, type ExecuteOptions, type Execution } from './execute';
import { withPortRange } from './ports';

export type { SandboxState } from './availability';

export interface CommandResult extends Execution {
  sandboxed: boolean;
  /** What the sandbox kept a failed command from doing, in words for a user or a model. */
  denial?: string;
  refusedHosts?: string[];
}

/** A worktree, as far as a command is concerned. */
export interface Workplace {
  root: string;
  folder: string;
  tempDir: string;
  cacheDir: string;
  /** A git directory that is not the user's, and so may be written. */
  ownGitDir?: string;
}

/** What an outside agent is given beyond what a command is. Paths are absolute. */
export interface Allowance {
  env: Environment;
  hosts: string[];
  ports: number[];
  writable: string[];
  /** It may read these, and not change them. */
  frozen: string[];
  readable: string[];
}

export interface RunOptions extends Pick<ExecuteOptions, 'talk'> {
  place: Workplace;
  /** Relative to the workspace folder. */
  cwd?: string;
  timeoutSeconds?: number;
  /** Set-up has the network, and may read the user's package registry settings. */
  installing?: boolean;
  /** The user allowed this one run outside the sandbox. */
  unsandboxed?: boolean;
  allowance?: Allowance;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
}

export interface ShellOptions {
  settings: () => Settings;
  checkout: string;
  gitDir: string;
  /** The folder that holds `vendor`. Without it, the sandbox runtime's own copy is used. */
  assets?: string;
}

const NO_MORE: Allowance = { env: {}, hosts: [], ports: [], writable: [], frozen: [], readable: [] };

/** A missing sandbox is looked for again, so that installing it needs no reload. */
const REPROBE_MILLISECONDS = 30_000;

/** Runs commands in worktrees: in the sandbox where there is one, and always without the user's secrets. */
export class Shell {
  private probe?: Promise<SandboxState>;
  private probeExpires = Infinity;
  private readonly running = new Map<Promise<unknown>, AbortController>();
  private disposed = false;

  constructor(private readonly options: ShellOptions) {}

  async sandbox(): Promise<SandboxState> {
    if (this.options.settings().sandbox === 'off') return { active: false, reason: 'deputy.sandbox is off.' };
    if (!this.probe || Date.now() > this.probeExpires) {
      this.probeExpires = Infinity;
      this.probe = probeSandbox(this.options.assets).then((state) => {
        if (!state.active) this.probeExpires = Date.now() + REPROBE_MILLISECONDS;
        return state;
      });
      this.probe.catch(() => (this.probe = undefined));
    }
    return this.probe;
  }

  /** Whether a run would be confined. Refuses if it must be and cannot. */
  async confines(unsandboxed = false): Promise<boolean> {
    const required = this.options.settings().sandbox === 'required';
    if (unsandboxed && !required) return false;
    const { active, reason } = await this.sandbox();
    if (!required || (active && !unsandboxed)) return active;
    const way = reason ?? 'Grant what the command needs in deputy.sandboxGrants.';
    throw new DeputyError(
      'invalid-request',
      `deputy.sandbox is "required", so nothing runs outside it. ${way}`,
    );
  }

  /** Whether a run would have the machine's ports and sockets to itself. */
  async isolates(unsandboxed = false): Promise<boolean> {
    const { ports, sockets } = this.options.settings().sandboxGrants;
    const ownNetwork = process.platform === 'linux' && ports.length === 0 && sockets.length === 0;
    return (await this.confines(unsandboxed)) && ownNetwork;
  }

  /** A command that fails, or is stopped, resolves. Only one that may not run at all rejects. */
  async run(command: string, options: RunOptions): Promise<CommandResult> {
    requireRunnable(command);
    const stopper = new AbortController();
    const stop = (): void => stopper.abort();
    if (this.disposed || options.signal?.aborted) stop();
    options.signal?.addEventListener('abort', stop);
    const result = withPortRange(options.place.root, (ports) =>
      this.start(command, { ...options, signal: stopper.signal }, ports),
    );
    this.running.set(result, stopper);
    try {
      return await result;
    } finally {
      this.running.delete(result);
      options.signal?.removeEventListener('abort', stop);
    }
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    for (const stopper of this.running.values()) stopper.abort();
    await Promise.allSettled([this.probe, ...this.running.keys()]);
  }

  private async start(command: string, options: RunOptions, ports: Environment): Promise<CommandResult> {
    const { place, signal, onOutput, installing = false, timeoutSeconds = LIMITS.commandSeconds } = options;
    const { checkout, gitDir, assets, settings } = this.options;
    const sandboxed = await this.confines(options.unsandboxed);
    const cwd = await workingFolder(place, options.cwd);
    if (!cwd) {
      const output = `The command did not run: "${options.cwd ?? '.'}" is not a folder in the worktree.`;
      return { exitCode: 1, output, ended: 'exited', sandboxed };
    }

    const { root, tempDir, cacheDir } = place;
    const env = await commandEnvironment(process.env, { checkout, cwd, tempDir, cacheDir }, { installing });
    const { allowance: more = NO_MORE, talk } = options;
    const execution = { cwd, env: { ...env, ...ports, ...more.env }, timeoutSeconds, signal, onOutput, talk };
    if (!sandboxed) return { ...(await execute(command, execution)), sandboxed };

    const { runSandboxed } = await import('./sandbox');
    // Set-up is the user's own command, and may well copy something from their checkout.
    const covers = !installing && canCover(checkout, root);
    const grants = settings().sandboxGrants;
    const policy = {
      writable: [root, tempDir, cacheDir, ...(place.ownGitDir ? [place.ownGitDir] : []), ...more.writable],
      frozen: [join(root, '.git'), ...more.frozen],
      own: [...more.writable, ...more.frozen, ...more.readable],
      checkout: covers
        ? await coverCheckout(checkout, root, assets ? [gitDir, assets] : [gitDir])
        : undefined,
      grants: { ...grants, hosts: [...grants.hosts, ...more.hosts], ports: [...grants.ports, ...more.ports] },
      gitDir,
      installing,
      assets,
    };
    Object.assign(execution.env, lfsStorageIn(tempDir));
    return { ...(await runSandboxed(command, policy, execution)), sandboxed };
  }
}

/** Even `git status` runs the LFS filter, which would write in git's folder. */
function lfsStorageIn(folder: string): Environment {
  return { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'lfs.storage', GIT_CONFIG_VALUE_0: join(folder, 'lfs') };
}

export function requireRunnable(command: string, platform = process.platform): void {
  const limit = platform === 'win32' ? LIMITS.windowsCommandCharacters : LIMITS.commandCharacters;
  if (command.length > limit) {
    throw new DeputyError(
      'limit-exceeded',
      `A command holds at most ${limit} characters, and this one has ${command.length}. Put it in a file and run that.`,
    );
  }
  if (command.includes('\0'))
    throw new DeputyError('invalid-request', 'A command cannot hold a NUL character.');
}

async function workingFolder(place: Workplace, relative = '.'): Promise<string | undefined> {
  const folder = await realpath(resolve(place.folder, relative.trim().replaceAll('\\', '/'))).catch(
    () => undefined,
  );
  if (!folder || !isInside(await realpath(place.root), folder)) return undefined;
  return (await stat(folder)).isDirectory() ? folder : undefined;
}
