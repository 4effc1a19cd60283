import { ModelError } from '../failures';
import { addressOf, providerOf, type Server } from './connection';
import { COMPATIBLE, PROVIDERS, type Format, type Provider } from './providers';

/** How a server is reached. */
export interface Route {
  provider: Provider;
  /** With no query. */
  address: string;
  /** Azure's. */
  apiVersion?: string;
}

const originOf = (address: string): string => new URL(address).origin;

/** Undefined when neither the entry nor the environment gives a usable address. */
export function routeOf(server: Server): Route | undefined {
  const [address, apiVersion] = addressOf(server)?.split('?api-version=') ?? [];
  if (!address) return undefined;
  const provider = providerOf(server);
  // The compatible doors of these providers lose signatures or refuse tools, so their own format is used.
  const owner = PROVIDERS.find(
    ({ needsKey, defaultAddress }) =>
      needsKey && defaultAddress && originOf(defaultAddress) === originOf(address),
  );
  if (provider.id !== COMPATIBLE || !owner) return { provider, address, apiVersion };
  const isSameDoor = owner.format === 'openai-completions';
  return { provider: owner, address: isSameDoor ? address : (owner.defaultAddress ?? address) };
}

export function requireRoute(server: Server): Route {
  const route = routeOf(server);
  if (route) return route;
  const { label, addressVariables } = providerOf(server);
  const places = ['baseUrl', ...addressVariables].join(' or ');
  throw new ModelError(
    'rejected',
    `${label} needs an address that begins with http:// or https://, in ${places}`,
  );
}

/** Azure serves only chat completions at a deployment's own address. */
export const isDeployment = ({ address }: Route): boolean => address.includes('/openai/deployments/');

/** What these providers' SDKs add to an address with no path. */
const SDK_PATHS: Record<string, string> = { cerebras: '/v1', groq: '/openai/v1' };

/** The base that a format's paths are added to. An address means what it does in the provider's own SDK. */
export function baseFor({ provider, address, apiVersion }: Route, format: Format): string {
  if (provider.id === 'azure' && (address === originOf(address) || address.endsWith('/openai'))) {
    const isDated = /^\d/.test(apiVersion ?? '');
    return `${address.replace(/\/openai$/, '')}/openai${isDated ? '' : '/v1'}`;
  }
  switch (format) {
    case 'anthropic-messages':
    case 'mistral-conversations':
      return address.replace(/\/v1(\/messages)?$/, '');
    case 'ollama':
      return address.replace(/\/(v1|api)$/, '');
    case 'google-generative-ai':
      return /\/v1[a-z]*$/.test(address) ? address : `${address}/v1beta`;
    default:
      return address === originOf(address) ? address + (SDK_PATHS[provider.id] ?? '') : address;
  }
}

export function keyHeaders(
  { provider, apiVersion }: Route,
  format: Format,
  key?: string,
): Record<string, string> {
  if (!key) return {};
  if (format === 'anthropic-messages') return { 'x-api-key': key };
  if (format === 'google-generative-ai') return { 'x-goog-api-key': key };
  return provider.id === 'azure' || apiVersion ? { 'api-key': key } : { authorization: `Bearer ${key}` };
}
