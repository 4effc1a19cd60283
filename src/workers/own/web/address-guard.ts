import ipaddr from 'ipaddr.js';
import { DeputyError } from '../../../contract/errors';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** False for loopback, private, link-local and other special ranges, and for anything that is no address. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

export function privateAddressError(host: string): DeputyError {
  return new DeputyError(
    'invalid-request',
    `${host} is a private address, so it was not fetched. Only the user can allow that, with deputy.web.allowPrivateAddresses.`,
  );
}

/** Refuses what can be refused from the text alone. A host name is judged later, by what it resolves to. */
export function parseWebAddress(text: string, allows: (address: string) => boolean, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new DeputyError('invalid-request', `${text} is not a web address. Give a whole http or https URL.`);
  }
  if (url.username || url.password) {
    throw new DeputyError('invalid-request', 'The address holds a user name or password. Leave them out.');
  }
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (ipaddr.isValid(host) && !allows(host)) throw privateAddressError(host);
  return url;
}
