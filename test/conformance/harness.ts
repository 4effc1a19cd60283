import { expect, onTestFinished } from 'vitest';
import { connectionOf } from '../../src/models/connected/connection';
import { connectedModel } from '../../src/models/connected/models';
import type { Answer, Model, ModelMessage, ModelRequest } from '../../src/models/model';
import type { Script } from '../support/scripted-model';
import { strictServer, type DialectName } from './servers/strict-server';

export const KEY = 'made-up-key';

/** A connected model and the strict server behind it. The test fails if it leaves a rule broken. */
export async function connect(name: DialectName, script: Script, more: object = {}) {
  const server = await strictServer(name, script, { key: KEY });
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  const model = await connectedModel(connectionOf({ ...server.entry, ...more })!, async () => KEY);
  return { server, model };
}

export const LOOK = {
  name: 'look',
  description: 'Looks.',
  inputSchema: {
    type: 'object',
    properties: { pattern: { type: 'string', pattern: '\\S', maxLength: 100_000 } },
  },
};

export const HELLO: ModelRequest = {
  system: 'Be brief.',
  messages: [{ role: 'user', text: 'Hello' }],
  tools: [LOOK],
};

export async function ask(model: Model, more: Partial<ModelRequest> = {}): Promise<Answer> {
  for await (const event of model.send({ ...HELLO, ...more }, new AbortController().signal)) {
    if (event.kind === 'answer') return event.answer;
  }
  throw new Error('The stream had no answer.');
}

/** The conversation once every call of the answer has its result, as it comes back from storage. */
export function after({ vendor, id }: Model, answer: Answer, before = HELLO.messages): ModelMessage[] {
  const results = answer.blocks.flatMap((block) =>
    block.kind === 'tool-call' ? { callId: block.callId, text: 'Seen' } : [],
  );
  return JSON.parse(
    JSON.stringify([
      ...before,
      { role: 'assistant', ...answer, model: { vendor, id } },
      { role: 'results', results },
    ]),
  );
}
