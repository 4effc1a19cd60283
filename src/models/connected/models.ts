import { ModelError } from '../failures';
import type { Model, Models } from '../model';
import { estimateTokens } from '../tokens';
import {
  connectionNamed,
  connectionOf,
  keyInEnvironment,
  keyVariablesOf,
  modelIdOf,
  providerOf,
  type Connection,
  type Server,
} from './connection';
import { NEW_KEY } from './errors';
import { QUICK_SHOW_MS, showOllamaModel } from './ollama';
import { priceOf, profileOf } from './profile';
import { requireRoute, routeOf, type Route } from './route';
import { eventsOf } from './send';

export const CONNECTED_VENDOR = 'deputy';

/** As long as Node's fetch waits. Ollama is silent while it writes a call, and OpenAI while it reasons. */
const PATIENCE_MS = 300_000;

/** The stored key, if there is one. It is asked at each request. */
export type KeyLookup = (server: Server) => Promise<string | undefined>;

export interface ConnectedModel extends Model {
  connection: Connection;
  maxOutputTokens: number;
}

export interface ConnectedModels extends Models {
  list(): Promise<ConnectedModel[]>;
  /** The entry that `PROVIDER/NAME` stands for, whatever its address. */
  find(name: string): Promise<ConnectedModel | undefined>;
}

/** The models of `deputy.connectedModels`. An entry that is not valid hides no other. */
export function connectedModels(entries: () => unknown[], keyFor?: KeyLookup): ConnectedModels {
  const connections = (): Connection[] =>
    entries()
      .flatMap((entry) => connectionOf(entry) ?? [])
      .filter(routeOf);
  return {
    list: () => Promise.all(connections().map((each) => connectedModel(each, keyFor))),
    async find(name) {
      const entry = connections().find((each) => `${providerOf(each).id}/${each.model}` === name.trim());
      return entry && connectedModel(entry, keyFor);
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

/** Kept, because Ollama reloads a model whenever the size changes. */
const ollamaSizes = new Map<string, number>();

async function sizeAtOllama(
  route: Route,
  model: string,
  findKey: () => Promise<string | undefined>,
): Promise<number | undefined> {
  if (route.provider.format !== 'ollama') return undefined;
  const place = `${route.address} ${model}`;
  if (!ollamaSizes.has(place)) {
    // A request will say what is wrong with the server.
    const shown = await showOllamaModel(route, await findKey(), model, QUICK_SHOW_MS).catch(() => undefined);
    if (shown) ollamaSizes.set(place, shown.contextTokens);
  }
  return ollamaSizes.get(place);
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
