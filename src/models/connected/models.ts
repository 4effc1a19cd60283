import { PassThrough } from 'node:stream';
import { ModelError } from '../failures';
import type { Answer, Model, Models, StreamEvent } from '../model';
import { estimateTokens } from '../tokens';
import {
  connectionNamed,
  connectionOf,
  keyInEnvironment,
  keyVariablesOf,
  modelIdOf,
  type Connection,
  type Server,
} from './connection';
import { NEW_KEY } from './errors';
import type { Exchange } from './exchange';
import { askLibrary } from './library/ask';
import { askOllama, showOllamaModel } from './ollama';
import { priceOf, profileOf, type Profile } from './profile';
import { COMPATIBLE } from './providers';
import { requireRoute, routeOf, type Route } from './route';

export const CONNECTED_VENDOR = 'deputy';

/** As long as Node's fetch waits. Ollama is silent while it writes a call, and OpenAI while it reasons. */
const PATIENCE_MS = 300_000;
/** Listing the models must not wait long for a server that is down. */
const SHOW_TIMEOUT_MS = 2_000;

/** The stored key, if there is one. It is asked at each request. */
export type KeyLookup = (server: Server) => Promise<string | undefined>;

export interface ConnectedModel extends Model {
  connection: Connection;
  maxOutputTokens: number;
}

export interface ConnectedModels extends Models {
  list(): Promise<ConnectedModel[]>;
}

/** The models of `deputy.connectedModels`. An entry that is not valid hides no other. */
export function connectedModels(entries: () => unknown[], keyFor?: KeyLookup): ConnectedModels {
  return {
    list() {
      const connections = entries().flatMap((entry) => connectionOf(entry) ?? []);
      return Promise.all(connections.filter(routeOf).map((each) => connectedModel(each, keyFor)));
    },
  };
}

/** The model that `PROVIDER/NAME` stands for, with the provider's usual variables and no settings. */
export async function modelNamed(name: string, keyFor?: KeyLookup): Promise<ConnectedModel | undefined> {
  const id = name.trim().replace(new RegExp(`^${CONNECTED_VENDOR}/`), '');
  const connection = connectionNamed(id);
  if (!connection || !routeOf(connection)) return undefined;
  return connectedModel(connection, keyFor, id);
}

export async function connectedModel(
  connection: Connection,
  keyFor?: KeyLookup,
  id = modelIdOf(connection),
): Promise<ConnectedModel> {
  const route = requireRoute(connection);
  const findKey = async (): Promise<string | undefined> =>
    (await keyFor?.(connection)) || keyInEnvironment(connection);
  const contextTokens = connection.contextTokens ?? (await sizeAtOllama(route, connection.model, findKey));
  const profile = await profileOf(route, { ...connection, contextTokens });
  const self = { vendor: CONNECTED_VENDOR, id };
  return {
    ...self,
    connection,
    name: connection.model,
    family: connection.model,
    maxInputTokens: profile.contextTokens - profile.outputTokens,
    maxOutputTokens: profile.outputTokens,
    price: priceOf(profile.listed),
    patienceMs: PATIENCE_MS,
    countTokens: async (text) => estimateTokens(text),
    async *send(request, signal, onAccepted) {
      const key = checkedKey(await findKey(), connection, route);
      onAccepted?.();
      yield* eventsOf({ profile, self, key, request, signal });
    },
  };
}

async function sizeAtOllama(
  route: Route,
  model: string,
  findKey: () => Promise<string | undefined>,
): Promise<number | undefined> {
  if (route.provider.format !== 'ollama') return undefined;
  // A request will say what is wrong with the server.
  const shown = await showOllamaModel(route, await findKey(), model, SHOW_TIMEOUT_MS).catch(() => undefined);
  return shown?.contextTokens;
}

/** A gateway at another address may need no key, so only the provider's own address insists on one. */
export function checkedKey(
  key: string | undefined,
  server: Server,
  { provider, address }: Route,
): string | undefined {
  if (key && !/^[!-~]+$/.test(key))
    throw new ModelError('unauthorized', `The key has a space or an accent in it. ${NEW_KEY}`);
  if (key || !provider.needsKey || address !== provider.defaultAddress) return key;
  const [variable] = keyVariablesOf(server);
  throw new ModelError(
    'unauthorized',
    `There is no key for ${provider.label}. ${NEW_KEY}${variable ? `, or set ${variable}` : ''}`,
  );
}

async function* eventsOf({ signal, ...rest }: Omit<Exchange, 'emit'>): AsyncIterable<StreamEvent> {
  const events = new PassThrough({ objectMode: true });
  const hangUp = new AbortController();
  ask({
    ...rest,
    signal: AbortSignal.any([signal, hangUp.signal]),
    emit: (event) => void events.write(event),
  }).then(
    (answer) => events.end({ kind: 'answer', answer }),
    (error: Error) => events.destroy(error),
  );
  try {
    yield* events;
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    hangUp.abort();
  }
}

/** The compatible addresses that turned out to be Ollama's, where a long conversation would be cut in silence. */
const ollamas = new Set<string>();

async function ask(exchange: Exchange): Promise<Answer> {
  const { profile, key } = exchange;
  const isOllama = (): boolean => profile.format === 'ollama' || ollamas.has(profile.route.address);
  if (isOllama()) return askOllama(exchange);

  let isChecked = profile.route.provider.id !== COMPATIBLE;
  try {
    return await askLibrary(exchange, async (fingerprint) => {
      if (isChecked || fingerprint !== 'fp_ollama') return;
      isChecked = true;
      if (!(await hasOllamaApi(profile, key))) return;
      ollamas.add(profile.route.address);
      throw new Error("Ollama's own API takes over.");
    });
  } catch (error) {
    if (isOllama()) return askOllama(exchange);
    throw error;
  }
}

/** A proxy passes Ollama's fingerprint on, but not its API. */
function hasOllamaApi({ route, model }: Profile, key: string | undefined): Promise<boolean> {
  return showOllamaModel(route, key, model, SHOW_TIMEOUT_MS).then(
    () => true,
    () => false,
  );
}
