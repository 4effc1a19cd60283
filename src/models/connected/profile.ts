import type { Api, Model as LibraryModel } from '@earendil-works/pi-ai';
import type { Price } from '../model';
import { DEFAULT_CONTEXT_TOKENS, type Connection } from './connection';
import { COMPATIBLE, type Format, type Provider } from './providers';
import { isDeployment, type Route } from './route';

export type Listed = LibraryModel<Api>;

/** What Deputy knows of one model at one server. */
export interface Profile {
  route: Route;
  model: string;
  format: Format;
  contextTokens: number;
  /** The part of the context that is kept for the answer. */
  outputTokens: number;
  /** Its entry in the library's catalogue. */
  listed?: Listed;
}

/** For a hosted model that is newer than the catalogue. */
const ASSUMED_HOSTED_TOKENS = 128_000;
const MOST_OUTPUT_TOKENS = { listed: 32_768, unlisted: 16_384 };

/** The user's own server, of which the catalogue knows nothing. */
export const isOwnServer = ({ id }: Provider): boolean => id === COMPATIBLE || id === 'ollama';

export async function catalogueOf(provider: Provider): Promise<Listed[]> {
  return isOwnServer(provider) ? [] : (await import('./lazy/catalogue')).listedModels(provider.id);
}

export async function profileOf(route: Route, { model, contextTokens: given }: Connection): Promise<Profile> {
  const listed = (await catalogueOf(route.provider)).find(({ id }) => id === model);
  const assumed = isOwnServer(route.provider) ? DEFAULT_CONTEXT_TOKENS : ASSUMED_HOSTED_TOKENS;
  const contextTokens = given ?? listed?.contextWindow ?? assumed;
  const outputTokens = Math.floor(
    listed
      ? Math.min(contextTokens / 4, listed.maxTokens, MOST_OUTPUT_TOKENS.listed)
      : Math.min(contextTokens / 8, MOST_OUTPUT_TOKENS.unlisted),
  );
  return { route, model, format: formatOf(route, listed), contextTokens, outputTokens, listed };
}

function formatOf(route: Route, listed: Listed | undefined): Format {
  if (isDeployment(route)) return 'openai-completions';
  return (listed?.api.replace(/^azure-/, '') as Format | undefined) ?? route.provider.format;
}

/** The catalogue has 0 or less where a price varies, as with a router, so that is not taken for free. */
export function priceOf(listed: Listed | undefined): Price | undefined {
  if (!listed || listed.cost.input <= 0) return undefined;
  const { input, output, cacheRead } = listed.cost;
  return { input, output, ...(cacheRead > 0 && { cachedInput: cacheRead }) };
}
