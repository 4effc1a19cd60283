import { lookup } from 'node:dns/promises';
import { get as getHttp, type IncomingMessage } from 'node:http';
import { get as getHttps } from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { MIMEType } from 'node:util';
import { abortable } from '../../../contract/abortable';
import { DeputyError } from '../../../contract/errors';
import { LIMITS } from '../../../contract/limits';
import { parseWebAddress, privateAddressError } from './address-guard';

export interface FetchOptions {
  /** Whether an IP address may be connected to. */
  allows(address: string): boolean;
  /** Asked before a redirect is followed to another site. */
  approve(url: URL): Promise<boolean>;
  signal: AbortSignal;
}

export interface Page {
  url: string;
  text: string;
  cut: boolean;
}

const TEXT_TYPES = /^text\/|[/+](json|xml|javascript|yaml)$/;
const HEADERS = { accept: 'text/html, text/*, application/json', 'user-agent': 'Deputy' };

function refuse(message: string): never {
  throw new DeputyError('invalid-request', message);
}

export async function fetchPage(start: URL, options: FetchOptions): Promise<Page> {
  let url = start;
  for (let redirects = 0; redirects <= LIMITS.webRedirects; redirects++) {
    const answer = await visit(url, options);
    if (!('location' in answer)) return answer;
    const next = parseWebAddress(answer.location, options.allows, url);
    if (next.host !== url.host && !(await options.approve(next))) {
      refuse(`${url.href} redirects to ${next.href}, which was declined. Carry on without it.`);
    }
    url = next;
  }
  return refuse(`${start.href} redirects more than ${LIMITS.webRedirects} times. Try another address.`);
}

async function visit(url: URL, { allows, signal }: FetchOptions): Promise<Page | { location: string }> {
  const timeout = AbortSignal.timeout(LIMITS.webSeconds * 1000);
  let response: IncomingMessage | undefined;
  try {
    response = await request(url, allows, AbortSignal.any([signal, timeout]));
    const { statusCode = 0, headers } = response;
    if (statusCode >= 300 && statusCode < 400 && headers.location) return { location: headers.location };
    if (statusCode >= 300) refuse(`${url.href} answered with status ${statusCode}. Try another address.`);
    return await readPage(url, response);
  } catch (error) {
    if (timeout.aborted) refuse(`${url.href} took more than ${LIMITS.webSeconds} s. Try another address.`);
    throw error;
  } finally {
    response?.destroy();
  }
}

async function request(
  url: URL,
  allows: FetchOptions['allows'],
  signal: AbortSignal,
): Promise<IncomingMessage> {
  // Resolved here because the editor may hand the request to a proxy, which never calls `lookup`.
  const addresses = await abortable(lookup(url.hostname.replace(/^\[|\]$/g, ''), { all: true }), signal);
  if (!addresses.every(({ address }) => allows(address))) throw privateAddressError(url.hostname);
  // The connection gets the very addresses that were judged, so a name cannot change its answer in between.
  const first = addresses[0]?.address ?? '';
  const judged: LookupFunction = (_host, { all }, done) =>
    process.nextTick(() => (all ? done(null, addresses) : done(null, first, isIP(first))));
  const get = url.protocol === 'https:' ? getHttps : getHttp;
  return new Promise((resolve, reject) => {
    get(url, { agent: false, lookup: judged, headers: HEADERS, signal }, resolve).on('error', reject);
  });
}

async function readPage(url: URL, response: IncomingMessage): Promise<Page> {
  const type = new MIMEType(response.headers['content-type'] ?? 'text/plain');
  if (!TEXT_TYPES.test(type.essence))
    refuse(`${url.href} is ${type.essence}, not text. Try another address.`);

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LIMITS.webPageBytes) break;
  }
  const bytes = Buffer.concat(chunks, Math.min(size, LIMITS.webPageBytes));
  const body = new TextDecoder(type.params.get('charset') ?? 'utf-8').decode(bytes);
  const text = type.subtype.includes('html') ? await readableText(body) : body;
  return { url: url.href, text, cut: size > LIMITS.webPageBytes };
}

async function readableText(html: string): Promise<string> {
  const { convert } = await import('html-to-text');
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      ...['img', 'svg', 'nav', 'script', 'style'].map((selector) => ({ selector, format: 'skip' })),
      ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
        selector,
        options: { uppercase: false },
      })),
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
    ],
  });
}
