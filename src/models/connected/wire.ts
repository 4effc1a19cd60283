import { ModelError } from '../failures';
import {
  connectionError,
  hungError,
  isWebPage,
  parseJson,
  statusError,
  streamError,
  webPageError,
} from './errors';
import type { Format } from './providers';
import { keyHeaders, type Route } from './route';

const TAIL_CHARACTERS = 8_000;

/** The SDKs add headers from environment variables, which may be meant for another server. */
const PASSED_HEADERS =
  /^(accept|content-type|user-agent|anthropic-(beta|version)|session-id|x-(session-id|affinity|client-request-id))$/;

/** One exchange with a server. It signs the request, and types the failure that an SDK would turn into prose. */
export class Wire {
  private failure?: ModelError;
  private tail = '';

  constructor(
    private readonly route: Route,
    private readonly format: Format,
    private readonly key: string | undefined,
    private readonly onBytes?: () => void,
  ) {}

  readonly fetch = async (input: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const url = new URL(input instanceof Request ? input.url : input);
    if (this.route.apiVersion) url.searchParams.set('api-version', this.route.apiVersion);
    const signed = keyHeaders(this.route, this.format, this.key);
    const headers = { ...Object.fromEntries([...new Headers(init.headers)].filter(this.passes)), ...signed };
    // On the way to another host, fetch drops an Authorization header but no other key.
    const redirect = this.key && !signed.authorization ? 'manual' : 'follow';
    try {
      const response = await fetch(url, { ...init, headers, redirect });
      if (!response.ok) throw statusError(url, response, this.withoutKey(await response.text()));
      if (!isWebPage(response)) return this.watched(response);
      await response.body?.cancel();
      throw webPageError(url);
    } catch (error) {
      this.failure = error instanceof ModelError ? error : connectionError(url, error);
      throw this.failure;
    }
  };

  /** A small question with a JSON answer. With a body, it is a POST. */
  async ask(url: string, timeoutMs: number, body?: object): Promise<unknown> {
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      return parseJson(await (await this.fetch(url, { signal, ...(body && posting(body)) })).text());
    } catch (error) {
      throw signal.aborted ? hungError(new URL(url).host) : this.explain(String(error));
    }
  }

  /** Why the exchange failed. `fallback` serves when the server gave no reason. */
  explain(fallback: string): ModelError {
    return this.failure ?? streamError(this.withoutKey(this.tail), this.withoutKey(fallback));
  }

  private readonly passes = ([name]: [string, string]): boolean =>
    PASSED_HEADERS.test(name) || (this.route.provider.id === 'openai' && name.startsWith('openai-'));

  private withoutKey(text: string): string {
    return this.key ? text.replaceAll(this.key, '[key]') : text;
  }

  private watched(response: Response): Response {
    const decoder = new TextDecoder();
    const watcher = new TransformStream<Uint8Array, Uint8Array>({
      transform: (bytes, controller) => {
        this.tail = (this.tail + decoder.decode(bytes, { stream: true })).slice(-TAIL_CHARACTERS);
        this.onBytes?.();
        controller.enqueue(bytes);
      },
    });
    return new Response(response.body?.pipeThrough(watcher), response);
  }
}

export const posting = (body: object): RequestInit => ({
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});
