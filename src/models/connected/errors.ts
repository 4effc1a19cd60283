import { getOverflowPatterns } from '@earendil-works/pi-ai/utils/overflow';
import * as z from 'zod';
import { codeOf, messageOf } from '../../contract/errors';
import { ModelError, type Trouble } from '../failures';

const SAID_CHARACTERS = 600;
export const NEW_KEY = '"Deputy: Connect a Model" takes a new key';
export const NO_TOOLS = 'This model cannot call tools, which every task needs';

const OVERFLOW = [...getOverflowPatterns(), /exceeds? the context length|longer than the context length/i];
const QUOTA = /insufficient_quota|credit balance is too low|insufficient balance/i;
const BUSY = /overloaded|rate.?limit|too many requests|RESOURCE_EXHAUSTED|"code":\s*"?(429|529)\b/i;
const BAD_KEY = /API_KEY_INVALID|API key not valid|incorrect API key/i;
const UNKNOWN_MODEL = /model_not_found|invalid.model|model not exist|not a valid model/i;
const TOOLS_REFUSED =
  /(does not|doesn't|that) support (tool|function)(s| use| call)|(tools?|tool use|function calling) (is|are) not (supported|enabled)|--jinja|--enable-auto-tool-choice/i;

/** Providers nest their words in `error`, `message` or `detail`, and Gemini wraps it all in a list. */
const words: z.ZodType<string> = z.lazy(() =>
  z.union([
    z.string(),
    z.array(words).transform((each) => each.join('; ')),
    z.object({ error: words }).transform(({ error }) => error),
    z.object({ message: words }).transform(({ message }) => message),
    z.object({ detail: words }).transform(({ detail }) => detail),
    z.object({ msg: words }).transform(({ msg }) => msg),
  ]),
);

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const isWebPage = (response: Response): boolean =>
  /^text\/html/i.test(response.headers.get('content-type') ?? '');

export const webPageError = (url: URL): ModelError =>
  new ModelError('rejected', `${placeOf(url)} is a web page, not a model's API. Check the address`);

/** `body` must hold no key. */
export function statusError(url: URL, response: Response, body: string): ModelError {
  const { status, headers } = response;
  const text = isWebPage(response) ? '' : (words.safeParse(parseJson(body)).data ?? body.trim());
  const said = `${status}${text && `: ${text.slice(0, SAID_CHARACTERS)}`}`;
  const wait = retryAfterMs(headers, body);
  const fail = (kind: Trouble, detail = said): ModelError => new ModelError(kind, detail, wait);

  if (status < 400)
    return fail('rejected', `${url.host} redirects to ${headers.get('location')}. Use that address`);
  if (status === 402 || QUOTA.test(body)) return fail('quota');
  if (status === 401 || BAD_KEY.test(body))
    return fail('unauthorized', `${url.host} did not accept the key (${said}). ${NEW_KEY}`);
  if (status === 403)
    return fail(
      'unauthorized',
      `${url.host} forbids this request (${said}). Check what the key may use, and from where`,
    );
  if (status === 429 || status === 529 || (status >= 500 && BUSY.test(body))) return fail('rate-limit');
  if (TOOLS_REFUSED.test(text)) return fail('rejected', `${NO_TOOLS} (${said})`);
  if (
    UNKNOWN_MODEL.test(body) ||
    (status === 404 && /model|deployment/i.test(text.replaceAll(url.pathname, '')))
  )
    return fail('stale', `${url.host} has no such model (${said})`);
  if (status === 404 || status === 405)
    return fail('stale', `Nothing is served at ${placeOf(url)} (${said}). Check the address`);
  if (status === 413 || OVERFLOW.some((sign) => sign.test(body))) return fail('overflow');
  return fail(status >= 500 || status === 408 || status === 409 ? 'provider' : 'rejected');
}

/** For a stream that failed after it began. `tail` is its last lines, which often hold the reason. */
export function streamError(tail: string, fallback: string): ModelError {
  const line = tail
    .split('\n')
    .map((each) => each.replace(/^data:/, '').trim())
    .findLast((each) => /"(error|message)"/.test(each) && words.safeParse(parseJson(each)).success);
  const said = (words.safeParse(parseJson(line ?? '')).data ?? fallback).slice(0, SAID_CHARACTERS);
  const signs = line ?? fallback;
  if (QUOTA.test(signs)) return new ModelError('quota', said);
  if (BUSY.test(signs)) return new ModelError('rate-limit', said);
  if (/error parsing tool call/i.test(signs)) return new ModelError('malformed', said);
  return new ModelError(OVERFLOW.some((sign) => sign.test(signs)) ? 'overflow' : 'provider', said);
}

/** For a request that got no response at all. */
export function connectionError(url: URL, error: unknown): ModelError {
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  const code = codeOf(cause) ?? '';
  const unreachable = (detail: string): ModelError => new ModelError('unreachable', detail);
  if (code === 'ECONNREFUSED')
    return unreachable(`Nothing listens at ${url.host}. Check that the server is running at that address`);
  if (/^(ENOTFOUND|EAI_AGAIN)$/.test(code))
    return unreachable(`The host ${url.hostname} was not found. Check the address and the network`);
  if (/^EPROTO$|WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code))
    return unreachable(`${url.host} does not speak HTTPS. Try its address with http://`);
  if (/CERT|UNABLE_TO_VERIFY/.test(code))
    return unreachable(`The certificate of ${url.host} is not trusted: ${messageOf(cause)}`);
  if (code === 'UND_ERR_HEADERS_TIMEOUT') return hungError(url.host);
  if (/^(UND_ERR_SOCKET|ECONNRESET|EPIPE)$/.test(code))
    return new ModelError('provider', `${url.host} closed the connection without an answer`);
  return unreachable(`Nothing answers at ${url.host}: ${messageOf(cause) || code}`);
}

export const hungError = (host: string): ModelError =>
  new ModelError('idle', `${host} does not answer in time. It may be hung, or still loading the model`);

const placeOf = (url: URL): string => url.origin + url.pathname;

function retryAfterMs(headers: Headers, body: string): number | undefined {
  const header = headers.get('retry-after') ?? '';
  const waits = [
    Number(headers.get('retry-after-ms') || NaN),
    Number(header || NaN) * 1_000,
    Date.parse(header) - Date.now(),
    // Gemini says it in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1_000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
