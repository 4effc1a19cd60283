import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { scratchFolder } from '../support/repository';

/** `unasked` does it with no request for permission, as some agents do. */
export type Act =
  | (({ write: string; text: string } | { run: string } | { tool: string; input: object }) & {
      unasked?: boolean;
    })
  | { update: object }
  | { print: string }
  | { crash: string }
  | { hang: true };

/** Text for a prompt, which has the small agent play these turns: one now, and one at each reminder. */
export const play = (...turns: Act[][]) =>
  `[play ${Buffer.from(JSON.stringify(turns)).toString('base64url')}]`;

export const says = (text: string): Act => ({
  update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } },
});

export const reports = (summary: string, more: object = {}): Act => ({
  tool: 'report',
  input: { status: 'success', summary, ...more },
});

/** The small agent, as an entry of `deputy.runners`. */
export function smallAgent({ fault = '', state = scratchFolder() } = {}) {
  return {
    entry: {
      id: 'small',
      name: 'Small Agent',
      command: process.execPath,
      args: [resolve('test/runners/small-agent.mjs')],
      env: { AGENT_STATE: state, AGENT_FAULT: fault },
      state: [state],
    },
    /** The prompts that each of its sessions got. */
    sessions: (): string[][] =>
      readdirSync(state).map((name) =>
        readFileSync(join(state, name), 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
      ),
  };
}
