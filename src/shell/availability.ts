import { mkdtemp, readFile, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../contract/errors';
import { ownTurn } from '../contract/stagger';
import { LauncherLost } from '../launcher/connection';

export interface SandboxState {
  active: boolean;
  /** Why there is none, and what to do about it. */
  reason?: string;
}

const APPARMOR_SETTING = 'kernel.apparmor_restrict_unprivileged_userns';
const PROBE_SECONDS = 30;
const PROBE =
  process.platform === 'linux' ? 'command -v socat || { echo socat: not found; exit 1; }' : 'true';

/** Runs a command in the sandbox, since an installed one can still be forbidden by the kernel or a container. */
export async function probeSandbox(assets: string | undefined): Promise<SandboxState> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return {
      active: false,
      reason: 'The sandbox needs Linux or macOS. On Windows, open the folder in WSL 2.',
    };
  }
  let folder: string | undefined;
  try {
    // Loading the sandbox's code takes a long turn.
    await ownTurn();
    const { runSandboxed } = await import('./sandbox');
    folder = await mkdtemp(join(await realpath(tmpdir()), 'deputy-'));
    const grants = { hosts: [], ports: [], sockets: [] };
    const { exitCode, output } = await runSandboxed(
      PROBE,
      { writable: [folder], frozen: [], gitDir: folder, installing: true, grants, assets },
      { cwd: folder, env: { PATH: process.env.PATH, TMP: folder }, timeoutSeconds: PROBE_SECONDS },
    );
    return exitCode === 0 ? { active: true } : { active: false, reason: await explainHere(output) };
  } catch (error) {
    // To answer that there is no sandbox would let commands run outside it.
    if (error instanceof LauncherLost) throw error;
    return { active: false, reason: await explainHere(messageOf(error)) };
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}

async function explainHere(failure: string): Promise<string> {
  const setting = await readFile(`/proc/sys/${APPARMOR_SETTING.replace('.', '/')}`, 'utf8').catch(() => '');
  return explain(failure, { restrictedByAppArmor: setting.trim() === '1' });
}

export function explain(
  failure: string,
  { restrictedByAppArmor }: { restrictedByAppArmor: boolean },
): string {
  if (/(bwrap|socat): (command )?not found/.test(failure)) {
    return 'The sandbox needs the bubblewrap and socat packages. Install them with your package manager.';
  }
  const remedy = restrictedByAppArmor
    ? ` AppArmor restricts user namespaces here, as on Ubuntu 24.04. "sudo sysctl -w ${APPARMOR_SETTING}=0" lifts that for every program until the next boot, and the same line in /etc/sysctl.d keeps it.`
    : ' It needs unprivileged user namespaces, which this system or container forbids.';
  const hint = /namespace|uid.map|not permitted|Permission denied/i.test(failure) ? remedy : '';
  return `The sandbox could not start (${failure.trim().slice(0, 300)}).${hint}`;
}
