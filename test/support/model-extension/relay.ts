import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import type { Model, ModelInfo, ModelRequest } from '../../../src/models/model';

type Question = { list: true } | { id: string; count: string } | { id: string; send: ModelRequest };

/** Serves models on loopback, so that a script runs in the test's process and shares its variables. */
export async function startRelay(models: Model[]) {
  async function* answersTo(question: Question, signal: AbortSignal) {
    if ('list' in question) {
      for (const { id, name, vendor, family, maxInputTokens, price, billedByRequest } of models) {
        yield { id, name, vendor, family, maxInputTokens, price, billedByRequest };
      }
      return;
    }
    const model = models.find((each) => each.id === question.id)!;
    if ('count' in question) yield await model.countTokens(question.count);
    else yield* model.send(question.send, signal);
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse) {
    const stop = new AbortController();
    response.on('close', () => stop.abort());
    const write = (line: object) => response.write(`${JSON.stringify(line)}\n`);
    try {
      for await (const value of answersTo((await json(incoming)) as Question, stop.signal)) write({ value });
    } catch (error) {
      const { message, name, code } = error as NodeJS.ErrnoException;
      write({ error: { message, name, code } });
    }
    response.end();
  }

  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

async function* ask<Answer>(url: string, question: Question, signal?: AbortSignal): AsyncIterable<Answer> {
  const sent = request(url, { method: 'POST', signal }).end(JSON.stringify(question));
  const [response] = await once(sent, 'response');
  // Cancelling fails the request, which is no fault once the answer has begun.
  sent.on('error', () => response.destroy());
  for await (const line of createInterface(response)) {
    const { value, error } = JSON.parse(line);
    if (error) throw Object.assign(new Error(error.message), error);
    yield value;
  }
}

async function all<Answer>(answers: AsyncIterable<Answer>) {
  const list: Answer[] = [];
  for await (const answer of answers) list.push(answer);
  return list;
}

export async function relayedModels(url: string): Promise<Model[]> {
  return (await all(ask<ModelInfo>(url, { list: true }))).map((info) => ({
    ...info,
    send: (send, signal) => ask(url, { id: info.id, send }, signal),
    countTokens: async (count) => (await all(ask<number>(url, { id: info.id, count })))[0]!,
  }));
}
