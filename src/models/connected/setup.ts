// What "Connect a Model" asks a server. Failures are a DeputyError whose message names the cause.
import * as z from 'zod';
import { DeputyError, messageOf } from '../../contract/errors';
import { ModelError } from '../failures';
import { callsOf, type Answer, type Model, type ModelMessage, type Price } from '../model';
import { keyInEnvironment, SMALLEST_CONTEXT_TOKENS, type Connection, type Server } from './connection';
import { hungError, NEW_KEY, NO_TOOLS } from './errors';
import { checkedKey, connectedModel } from './models';
import { showOllamaModel } from './ollama';
import { catalogueOf, isOwnServer, priceOf } from './profile';
import { baseFor, requireRoute, type Route } from './route';
import { Wire } from './wire';

const LIST_TIMEOUT_MS = 10_000;
/** A local server may first have to load the model. */
const TRIAL_SILENCE_MS = { own: 120_000, hosted: 45_000 };

export interface Offer {
  model: string;
  label: string;
  contextTokens?: number;
  price?: Price;
  /** The entry to store. It holds the context size where only the server knows it. */
  connection: Connection;
}

const size = z.number().int().min(SMALLEST_CONTEXT_TOKENS).optional().catch(undefined);

/** The sizes are llama.cpp's, vLLM's and those of hosted services. */
const compatibleList = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      meta: z.object({ n_ctx: size }).nullish(),
      max_model_len: size,
      context_length: size,
      context_window: size,
    }),
  ),
});

const ollamaList = z.object({ models: z.array(z.object({ name: z.string() })) });

/** From the catalogue, or from the user's own server. Empty when that lists none, so a name must be typed. */
export async function offersOf(server: Server, key?: string, timeoutMs = LIST_TIMEOUT_MS): Promise<Offer[]> {
  try {
    const route = requireRoute(server);
    if (!isOwnServer(route.provider)) {
      return (await catalogueOf(route.provider)).map((listed) => ({
        model: listed.id,
        label: listed.name,
        contextTokens: listed.contextWindow,
        price: priceOf(listed),
        connection: { ...server, model: listed.id },
      }));
    }
    const list = route.provider.format === 'ollama' ? atOllama : atCompatible;
    const found = await list(route, checkedKey(key || keyInEnvironment(server), server, route), timeoutMs);
    return found
      .sort((a, b) => a.model.localeCompare(b.model))
      .map((each) => ({ ...each, label: each.model, connection: { ...server, ...each } }));
  } catch (error) {
    // Not every server lists its models.
    if (error instanceof ModelError && error.kind === 'stale') return [];
    throw refusalFor(error);
  }
}

type Found = Pick<Offer, 'model' | 'contextTokens'>;

async function atCompatible(route: Route, key: string | undefined, timeoutMs: number): Promise<Found[]> {
  const listed = await new Wire(route, 'openai-completions', key).ask(`${route.address}/models`, timeoutMs);
  return (compatibleList.safeParse(listed).data?.data ?? []).map((each) => ({
    model: each.id,
    contextTokens: each.meta?.n_ctx ?? each.max_model_len ?? each.context_length ?? each.context_window,
  }));
}

async function atOllama(route: Route, key: string | undefined, timeoutMs: number): Promise<Found[]> {
  const listed = await new Wire(route, 'ollama', key).ask(`${baseFor(route, 'ollama')}/api/tags`, timeoutMs);
  const found = (ollamaList.safeParse(listed).data?.models ?? []).map(async ({ name }) => {
    const shown = await showOllamaModel(route, key, name, timeoutMs).catch(() => undefined);
    return shown?.callsTools === false
      ? []
      : [{ model: name, contextTokens: size.parse(shown?.contextTokens) }];
  });
  return (await Promise.all(found)).flat();
}

const TRIAL_TOOL = {
  name: 'read_note',
  description: 'Returns the text of a note.',
  inputSchema: {
    type: 'object',
    properties: { title: { type: 'string', description: 'The title of the note.' } },
    required: ['title'],
  },
};
const TRIAL_PROMPT =
  'Call read_note with the title "colour". Then answer with the one word that the note holds.';

/** Has the model call a tool and read the result, as every task does. It costs two small requests. */
export async function tryConnection(
  connection: Connection,
  key?: string,
  { signal, silenceMs }: { signal?: AbortSignal; silenceMs?: number } = {},
): Promise<void> {
  try {
    const { provider, address } = requireRoute(connection);
    const model = await connectedModel(connection, async () => key);
    const patience = silenceMs ?? TRIAL_SILENCE_MS[isOwnServer(provider) ? 'own' : 'hosted'];
    const ask = (messages: ModelMessage[]): Promise<Answer> =>
      answerOf(model, messages, { host: new URL(address).host, patience, signal });

    const question: ModelMessage = { role: 'user', text: TRIAL_PROMPT };
    const answer = await ask([question]);
    const calls = callsOf(answer);
    if (!calls.some(({ name, rawInput }) => name === TRIAL_TOOL.name && rawInput === undefined)) {
      throw new Error(`${NO_TOOLS}: ${connection.model} was asked for a call, and made no valid one`);
    }
    const results = calls.map(({ callId }) => ({ callId, text: 'green' }));
    await ask([question, { role: 'assistant', ...answer, model }, { role: 'results', results }]);
  } catch (error) {
    throw signal?.aborted ? signal.reason : refusalFor(error);
  }
}

async function answerOf(
  model: Model,
  messages: ModelMessage[],
  { host, patience, signal }: { host: string; patience: number; signal?: AbortSignal },
): Promise<Answer> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(hungError(host)), patience);
  try {
    const either = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
    for await (const event of model.send({ messages, tools: [TRIAL_TOOL] }, either)) {
      if (event.kind === 'answer') return event.answer;
      timer.refresh();
    }
    throw new Error('The answer broke off before its end');
  } finally {
    clearTimeout(timer);
  }
}

const OPENINGS: Partial<Record<ModelError['kind'], string>> = {
  quota: "The account's quota or credit is used up",
  'rate-limit': 'The provider is busy or rate limited. Try again shortly',
  overflow: "The model's context is too small",
};

function refusalFor(error: unknown): DeputyError {
  // Whoever reads this is giving a key already.
  const said = messageOf(error).replace(new RegExp(`\\.( ${NEW_KEY})?$`), '');
  const isBare = /^\d{3}(:|$)/.test(said);
  const opening = (error instanceof ModelError && OPENINGS[error.kind]) || (isBare && 'The server refused');
  return new DeputyError('no-model', opening ? `${opening} (${said}).` : `${said}.`);
}
