import * as z from 'zod';
import { COMPATIBLE, firstSet, providerNamed, PROVIDERS, type Provider } from './providers';

export const DEFAULT_CONTEXT_TOKENS = 32_768;
export const SMALLEST_CONTEXT_TOKENS = 4_096;
const OLLAMA_PORT = 11_434;

/**
 * An address as people paste it, tidied. Undefined if it is none, or could hold a secret: the only query
 * allowed is Azure's `api-version`.
 */
export function baseUrlOf(typed: string, provider = COMPATIBLE): string | undefined {
  if (!URL.canParse(typed.trim())) return undefined;
  const url = new URL(typed.trim());
  if (!/^https?:$/.test(url.protocol) || url.username || url.password) return undefined;
  if (!/^(\?api-version=[\w.-]+)?$/.test(url.search)) return undefined;
  const path = url.pathname.replace(/\/+$/, '');
  const base = path === '' && provider === COMPATIBLE ? '/v1' : path;
  return url.origin + base.replace(/\/(chat\/completions|responses)$/, '') + url.search;
}

const connectionSchema = z.object({
  provider: z.enum(PROVIDERS.map(({ id }) => id)).optional(),
  baseUrl: z.string().optional(),
  model: z.string().trim().min(1),
  contextTokens: z.number().int().min(SMALLEST_CONTEXT_TOKENS).optional(),
  /** The environment variable that holds the key, in place of the provider's usual one. */
  keyVariable: z.string().min(1).optional(),
});

/** An entry of `deputy.connectedModels`. */
export type Connection = z.infer<typeof connectionSchema>;

/** Where a connection's requests go, whatever the model. */
export type Server = Pick<Connection, 'provider' | 'baseUrl' | 'keyVariable'>;

/** Undefined for an entry that is not valid, which the settings editor marks. */
export function connectionOf(entry: unknown): Connection | undefined {
  const connection = connectionSchema.safeParse(entry).data;
  if (connection?.baseUrl === undefined) {
    return connection && providerOf(connection).id !== COMPATIBLE ? connection : undefined;
  }
  const baseUrl = baseUrlOf(connection.baseUrl, connection.provider);
  return baseUrl ? { ...connection, baseUrl } : undefined;
}

/** The connection that `PROVIDER/NAME` stands for, with no settings. */
export function connectionNamed(name: string): Connection | undefined {
  const [, provider, model] = /^([^/]+)\/(.+)$/.exec(name.trim()) ?? [];
  if (provider !== COMPATIBLE) return connectionOf({ provider, model });
  // The key in this variable is meant for the address in that one.
  return connectionOf({ baseUrl: firstSet(['OPENAI_BASE_URL']), keyVariable: 'OPENAI_API_KEY', model });
}

export function modelIdOf({ provider, model, baseUrl }: Connection): string {
  if (!baseUrl) return `${provider}/${model}`;
  return `${model}@${baseUrl.replace(/\?.*/, '').replace(/^https?:\/\/|\/v1$/g, '')}`;
}

export function providerOf({ provider = COMPATIBLE }: Server): Provider {
  const known = providerNamed(provider);
  if (!known) throw new Error(`Deputy knows no provider called ${provider}.`);
  return known;
}

/** The entry's address, else the one in the provider's variable, else its default. */
export function addressOf(server: Server): string | undefined {
  const { id, addressVariables, defaultAddress } = providerOf(server);
  const given = server.baseUrl ?? firstSet(addressVariables);
  if (!given) return defaultAddress;
  // OLLAMA_HOST is usually a bare host, with or without a port.
  const isBareHost = id === 'ollama' && !given.includes('://');
  const port = /:\d+$/.test(given) ? '' : `:${OLLAMA_PORT}`;
  return baseUrlOf(isBareHost ? `http://${given}${port}` : given, id);
}

/** The name of a key in secret storage. A key belongs to its address, so an edited address never gets it. */
export const secretNameOf = (server: Server): string =>
  `endpoint-key ${addressOf(server) ?? server.provider}`;

export function keyVariablesOf(server: Server): string[] {
  return server.keyVariable ? [server.keyVariable] : providerOf(server).keyVariables;
}

export const keyInEnvironment = (server: Server): string | undefined => firstSet(keyVariablesOf(server));
