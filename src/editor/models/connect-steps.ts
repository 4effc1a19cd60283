import type * as vscode from 'vscode';
import { DeputyError } from '../../contract/errors';
import {
  addressOf,
  baseUrlOf,
  DEFAULT_CONTEXT_TOKENS,
  keyInEnvironment,
  keyVariablesOf,
  providerOf,
  SMALLEST_CONTEXT_TOKENS,
} from '../../models/connected/connection';
import type { Connection, Server } from '../../models/connected/connection';
import { COMPATIBLE, PROVIDERS, type Provider } from '../../models/connected/providers';
import { offersOf, tryConnection, type Offer } from '../../models/connected/setup';
import { refuse, type Steps } from '../steps';
import { costOf, plain } from '../ui';
import { placeOf, type Connections } from './connections';

const HINTS: Record<string, string> = {
  [COMPATIBLE]: 'LM Studio, llama.cpp, vLLM or a gateway',
  ollama: 'Runs on your own machine',
};
const EXAMPLES: Record<string, string> = {
  [COMPATIBLE]: 'http://localhost:1234/v1 for LM Studio, http://localhost:8080/v1 for llama.cpp',
  azure: 'https://NAME.openai.azure.com',
};

/** The questions of Connect a Model. After a failure they start again, with its cause and with what was typed. */
export async function askConnection(
  steps: Steps,
  connections: Connections,
): Promise<{ connection: Connection; key: string }> {
  const { provider } = await steps.pick(
    PROVIDERS.map((each) => ({ provider: each, label: each.label, description: HINTS[each.id] })),
    'Who serves the model?',
  );
  const hasOwnAddress = !provider.needsKey || !provider.defaultAddress;
  let server: Server = { provider: provider.id };
  let key: string | undefined;
  let problem: string | undefined;
  for (;;) {
    if (hasOwnAddress) {
      const baseUrl = await askAddress(steps, provider, addressOf(server), problem);
      // A key is meant for one address.
      if (baseUrl !== server.baseUrl) key = undefined;
      server = { ...server, baseUrl };
    }
    key ??= (await connections.keyFor(server)) ?? '';
    if (provider.id !== 'ollama' || problem)
      key = await askKey(steps, server, key, hasOwnAddress ? undefined : problem);
    try {
      const offers = await steps.wait(`Asking ${placeOf(server)} for its models`, offersOf(server, key));
      const connection = await askModel(steps, server, offers);
      await steps.wait(
        `Trying ${connection.model} with a tool call`,
        tryConnection(connection, key, { signal: steps.signal }),
      );
      return { connection, key };
    } catch (error) {
      if (!(error instanceof DeputyError)) throw error;
      problem = `Not connected: ${error.message} Press Enter to go on with this ${hasOwnAddress ? 'address' : 'key'}, or change it.`;
    }
  }
}

function askAddress(
  steps: Steps,
  { id }: Provider,
  value: string | undefined,
  problem?: string,
): Promise<string> {
  return steps.text({
    prompt: 'The address of the server.',
    placeholder: EXAMPLES[id],
    value,
    problem,
    read: (typed) =>
      baseUrlOf(typed, id) ??
      refuse('Give an address that begins with http:// or https://, with no password or key in it.'),
  });
}

function askKey(steps: Steps, server: Server, value: string, problem?: string): Promise<string> {
  const inEnvironment = keyInEnvironment(server) !== undefined;
  const isNeeded = providerOf(server).needsKey && !inEnvironment;
  const otherwise = inEnvironment ? `to use ${keyVariablesOf(server).join(' or ')}` : 'if none is needed';
  return steps.text({
    prompt: `The API key for ${placeOf(server)}, kept in the editor's secret storage.${isNeeded ? '' : ` Leave it empty ${otherwise}.`}`,
    password: true,
    value,
    problem,
    read: (typed) => {
      if (isNeeded && !typed) refuse(`${providerOf(server).label} needs a key.`);
      return /^[!-~]*$/.test(typed) ? typed : refuse('A key has no spaces or accents.');
    },
  });
}

async function askModel(steps: Steps, server: Server, offers: Offer[]): Promise<Connection> {
  const items = offers.map((offer): vscode.QuickPickItem & { offer?: Offer } => ({
    offer,
    label: plain(offer.label),
    description: offer.label === offer.model ? undefined : plain(offer.model),
    detail:
      [offer.contextTokens && `${offer.contextTokens.toLocaleString('en')} tokens`, costOf(offer)]
        .filter(Boolean)
        .join(' · ') || undefined,
  }));
  const another = { label: '$(edit) Another model…', alwaysShow: true, offer: undefined };
  const { offer } =
    items.length > 0 ? await steps.pick([...items, another], 'Choose a model that can call tools') : another;
  const connection = offer?.connection ?? {
    ...server,
    model: await steps.text({
      prompt: items.length > 0 ? "The model's name." : "The server lists no models. Type the model's name.",
      read: (typed) => typed || refuse("Give the model's name."),
    }),
  };
  const isSizeUnknown = server.provider === COMPATIBLE && !offer?.contextTokens;
  return isSizeUnknown ? { ...connection, contextTokens: await askContextTokens(steps) } : connection;
}

function askContextTokens(steps: Steps): Promise<number> {
  return steps.text({
    prompt:
      'The context size, in tokens, that the server gives this model. Deputy keeps each request within it.',
    value: String(DEFAULT_CONTEXT_TOKENS),
    read: (typed) => {
      const tokens = Number(typed.replace(/[\s,_]/g, '').replace(/k$/i, '000'));
      const isValid = Number.isSafeInteger(tokens) && tokens >= SMALLEST_CONTEXT_TOKENS;
      return isValid ? tokens : refuse(`Give a whole number of at least ${SMALLEST_CONTEXT_TOKENS}.`);
    },
  });
}
