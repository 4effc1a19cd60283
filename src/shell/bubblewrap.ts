import { once } from 'node:events';
import {
  cleanupBwrapMountPoints,
  wrapCommandWithSandboxLinux,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js';
import type { Job } from '../launcher/job';
import { launch } from '../launcher/launch';
import type { Wrapped } from './confinement';

type Rules = Parameters<typeof wrapCommandWithSandboxLinux>[0];

/** The runtime waits for a process of its own here. What it prepares must then last until the job is stopped. */
export const BUBBLEWRAP: Job<Rules, void, string> = {
  name: 'bubblewrap',
  async run(rules, { signal, tell }) {
    const released = signal && once(signal, 'abort');
    tell?.(await wrapCommandWithSandboxLinux(rules));
    await released;
    cleanupBwrapMountPoints();
  },
};

export function bubblewrap(rules: Rules): Promise<Wrapped> {
  const holder = new AbortController();
  return new Promise((resolve, reject) => {
    const release = (): Promise<void> => (holder.abort(), held);
    const tell = (commandLine: string): void => resolve({ commandLine: `exec ${commandLine}`, release });
    const held = launch(BUBBLEWRAP, rules, { signal: holder.signal, tell }).catch(reject);
  });
}
