import type { RequestListener } from 'node:http';
import { findEnvKeys } from '@earendil-works/pi-ai/compat';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import manifest from '../../package.json';
import {
  addressOf,
  baseUrlOf,
  connectionOf,
  modelIdOf,
  secretNameOf,
} from '../../src/models/connected/connection';
import { connectedModels, modelNamed } from '../../src/models/connected/models';
import { catalogueOf, isOwnServer, profileOf } from '../../src/models/connected/profile';
import { PROVIDERS } from '../../src/models/connected/providers';
import { baseFor, requireRoute } from '../../src/models/connected/route';
import { offersOf, tryConnection } from '../../src/models/connected/setup';
import { serveLoopback } from '../support/scripted-endpoint';
import { say } from '../support/scripted-model';
import { ask, connect, KEY } from './harness';
import { DIALECT_NAMES, httpError, withTrial } from './servers/strict-server';

afterEach(() => vi.unstubAllEnvs());

async function serve(listener: RequestListener) {
  const { origin, close } = await serveLoopback(listener);
  onTestFinished(close);
  return origin;
}

describe('an entry', () => {
  test.each([
    [' http://localhost:11434 ', 'http://localhost:11434/v1'],
    ['HTTP://LocalHost:1234/v1/', 'http://localhost:1234/v1'],
    ['https://models.example/api/v1/chat/completions', 'https://models.example/api/v1'],
    [
      'https://a.example/d/chat/completions?api-version=2024-10-21',
      'https://a.example/d?api-version=2024-10-21',
    ],
    ['localhost:11434', undefined],
    ['https://me:secret@models.example/v1', undefined],
    ['https://models.example/v1?key=secret', undefined],
    ['https://models.example/v1?api-version=1&key=secret', undefined],
    ['', undefined],
  ])('reads the address %j as %s', (typed, expected) => expect(baseUrlOf(typed)).toBe(expected));

  test('keeps the id, secret and size that it was released with, and hides no other when broken', async () => {
    const released = { baseUrl: 'http://localhost:1', model: 'small' };
    expect(secretNameOf(connectionOf(released)!)).toBe('endpoint-key http://localhost:1/v1');
    const entries = [
      7,
      { baseUrl: 'nowhere', model: 'a' },
      { model: 'a' },
      { provider: 'odd', model: 'a' },
      released,
    ];
    expect(await connectedModels(() => entries).list()).toMatchObject([
      { vendor: 'deputy', id: 'small@localhost:1', name: 'small', maxInputTokens: 28_672 },
    ]);
    expect(await connectedModels(() => entries).find('openai-compatible/small')).toMatchObject({
      id: 'small@localhost:1',
    });
    expect(modelIdOf({ provider: 'anthropic', model: 'a' })).toBe('anthropic/a');
  });

  test.each([
    ['anthropic', 'https://a.example/v1', 'https://a.example'],
    ['google', 'https://a.example', 'https://a.example/v1beta'],
    ['groq', 'https://a.example', 'https://a.example/openai/v1'],
    ['azure', 'https://a.example/', 'https://a.example/openai/v1'],
    ['azure', 'https://a.example?api-version=2025-04-01-preview', 'https://a.example/openai'],
    ['ollama', 'http://a.example:11434/v1', 'http://a.example:11434'],
    [
      undefined,
      'https://generativelanguage.googleapis.com/v1beta/openai/',
      'https://generativelanguage.googleapis.com/v1beta',
    ],
  ])('of %s at %s is reached under %s', (provider, baseUrl, expected) => {
    const route = requireRoute(connectionOf({ provider, baseUrl, model: 'a' })!);
    expect(baseFor(route, route.provider.format)).toBe(expected);
  });

  test("with no provider speaks Responses at OpenAI's own address, and Ollama's variable may be a bare host", () => {
    expect(requireRoute({ baseUrl: 'https://api.openai.com/v1' }).provider.format).toBe('openai-responses');
    vi.stubEnv('OLLAMA_HOST', 'box');
    expect(addressOf({ provider: 'ollama' })).toBe('http://box:11434');
  });

  test('has the providers of the manifest, with the addresses, formats and variables of the library', async () => {
    const settings = Object.assign(
      {},
      ...manifest.contributes.configuration.map(({ properties }) => properties),
    );
    expect(settings['deputy.connectedModels'].items.properties.provider.enum).toEqual(
      PROVIDERS.map(({ id }) => id),
    );
    for (const provider of PROVIDERS.filter((each) => !isOwnServer(each))) {
      const [variable = ''] = provider.keyVariables;
      expect(findEnvKeys(provider.id, { [variable]: 'set' })).toContain(variable);
      const route = { provider, address: provider.defaultAddress ?? 'https://a.example' };
      const listed = await catalogueOf(provider);
      expect(listed.length, provider.id).toBeGreaterThan(0);
      for (const { id, baseUrl } of listed) {
        const { format, contextTokens, outputTokens } = await profileOf(route, { model: id });
        expect(PROVIDERS.map((each) => each.format)).toContain(format);
        expect(outputTokens).toBeLessThan(contextTokens);
        if (baseUrl) expect(baseFor(route, format), id).toBe(baseUrl);
      }
    }
  });
});

describe('a key', () => {
  test.each([
    ['anthropic', 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL'],
    ['openai', 'OPENAI_API_KEY', 'OPENAI_BASE_URL'],
    ['google', 'GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL'],
    ['openai-compatible', 'OPENAI_API_KEY', 'OPENAI_BASE_URL'],
  ] as const)(
    'for %s/NAME comes from %s, with the address in %s',
    async (name, keyVariable, addressVariable) => {
      const { server } = await connect(name, () => say('Hi'));
      vi.stubEnv(keyVariable, KEY);
      vi.stubEnv(addressVariable, server.entry.baseUrl);
      const id = `${name}/${server.entry.model}`;
      const model = (await modelNamed(`deputy/${id}`))!;
      expect(model.id).toBe(id);
      expect((await ask(model)).stop).toBe('end');
      await expect(ask((await modelNamed(id, async () => 'stored'))!)).rejects.toMatchObject({
        kind: 'unauthorized',
      });
      expect(await modelNamed('nobody/a')).toBeUndefined();
    },
  );

  test('and other variables never reach a compatible server, nor does a key follow a redirect', async () => {
    for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID'])
      vi.stubEnv(`OPENAI_${name}`, 'made-up');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Token: made-up\nAuthorization: made-up');
    const seen: object[] = [];
    const baseUrl = await serve(
      ({ headers }, response) => (seen.push(headers), response.writeHead(400).end()),
    );
    await expect(tryConnection(connectionOf({ baseUrl, model: 'a' })!)).rejects.toThrow('400');
    const detour = await serve((_, response) => response.writeHead(307, { location: baseUrl }).end());
    await expect(tryConnection({ provider: 'anthropic', baseUrl: detour, model: 'a' }, KEY)).rejects.toThrow(
      'redirects to',
    );
    expect(seen).toHaveLength(1);
    expect(JSON.stringify(seen)).not.toMatch(/made-up|authorization/);
  });
});

describe('connecting', () => {
  test.each(DIALECT_NAMES)('to %s offers its models, and passes the trial', async (name) => {
    const { server } = await connect(
      name,
      withTrial(() => []),
    );
    const connection = connectionOf(server.entry)!;
    const offer = (await offersOf(connection, KEY)).find(({ model }) => model === connection.model);
    const fromServer = { 'openai-compatible': 65_536, ollama: 24_576 }[name as string];
    if (name !== 'azure') expect(offer!.contextTokens).toBeGreaterThan(20_000);
    expect(offer?.connection.contextTokens).toBe(fromServer);
    expect(offer?.price !== undefined).toBe(name !== 'azure' && !fromServer);
    await tryConnection(connection, KEY);
    expect(server.turns.map(({ lastResults }) => lastResults)).toEqual([[], ['green']]);
  });

  test.each(['openai-compatible', 'anthropic', 'google', 'ollama'] as const)(
    'to %s names each cause of failure',
    async (provider) => {
      const { server } = await connect(provider, () => []);
      const causeAt = (baseUrl: string, more: object = {}, silenceMs?: number) =>
        tryConnection(connectionOf({ ...server.entry, contextTokens: 8_192, baseUrl, ...more })!, KEY, {
          silenceMs,
        }).then(
          () => 'connected',
          (error) => `${error.code}: ${error.message}`,
        );
      const causeOf = (answer: Error | ReturnType<typeof say>) => (
        (server.script = () => answer),
        causeAt(server.entry.baseUrl)
      );
      const page = await serve((_, response) =>
        response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
      );
      const hung = await serve(() => {});
      const closed = await serveLoopback(() => {});
      await closed.close();

      expect(await causeOf(httpError(401, 'No'))).toBe(
        `no-model: ${new URL(server.origin).host} did not accept the key (401: No).`,
      );
      expect(await causeOf(httpError(400, 'No'))).toBe('no-model: The server refused (400: No).');
      expect(await causeOf(httpError(403, 'No'))).toMatch(/forbids this request \(403: No\)/);
      expect(await causeOf(httpError(404, 'model a not found'))).toMatch(/has no such model/);
      expect(await causeOf(httpError(402, 'No'))).toMatch(/quota or credit/);
      expect(await causeOf(httpError(400, 'a does not support tools'))).toMatch(/cannot call tools/);
      expect(await causeOf(say('read_note("colour")'))).toMatch(/cannot call tools.*made no valid one/);
      expect(await causeAt(`${server.origin}/wrong`)).toMatch(/Nothing is served at .*\/wrong.*404/);
      expect(await causeAt(page)).toMatch(/is a web page/);
      expect(await causeAt(page.replace('http', 'https'))).toMatch(/does not speak HTTPS/);
      expect(await causeAt(hung, {}, 20)).toMatch(/does not answer in time/);
      expect(await causeAt(closed.origin)).toMatch(/Nothing listens/);
      if (provider === 'anthropic' || provider === 'google') return;
      await expect(offersOf({ provider, baseUrl: page })).rejects.toThrow(/is a web page/);
      await expect(offersOf({ provider, baseUrl: hung }, KEY, 20)).rejects.toThrow(/does not answer in time/);
      expect(await offersOf({ provider, baseUrl: `${server.origin}/wrong` }, KEY)).toEqual([]);
    },
  );
});
