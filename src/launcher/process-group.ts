/** Signals the group that a detached child leads. False if that has ended, or on Windows, which has no groups. */
export function signalGroup({ pid }: { pid?: number }, signal: NodeJS.Signals): boolean {
  try {
    return pid !== undefined && process.kill(-pid, signal);
  } catch {
    return false;
  }
}
