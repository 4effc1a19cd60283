import * as vscode from 'vscode';
import { DeputyError, messageOf } from '../../contract/errors';
import { saveUserSetting } from '../settings';
import { command, plain } from '../ui';
import { baseUrlOf, DEFAULT_CONTEXT_TOKENS, modelIdOf, SMALLEST_CONTEXT_TOKENS } from './connection';
import type { Connection } from './connection';
import { Connections } from './connections';
import { Endpoint } from './endpoint';
import { troubleOf } from './errors';
import { OWN_VENDOR } from './own-requests';
import { providerOf } from './provider';

const STEP = { title: 'Connect a Model', ignoreFocusOut: true };
const USE = 'Use for Tasks';

export function registerConnectedModels(context: vscode.ExtensionContext): vscode.Disposable {
  const connections = new Connections(context.secrets);
  return vscode.Disposable.from(
    vscode.lm.registerLanguageModelChatProvider(OWN_VENDOR, providerOf(connections)),
    command('deputy.connectModel', () => connect(connections)),
    command('deputy.disconnectModel', () => disconnect(connections)),
  );
}

async function connect(connections: Connections): Promise<void> {
  const baseUrl = await askAddress();
  if (!baseUrl) return;
  const key = await askKey(baseUrl, await connections.keyFor(baseUrl));
  if (key === undefined) return;
  const model = await askModel(new Endpoint(baseUrl, key));
  if (!model) return;
  const contextTokens = await askContextTokens();
  if (!contextTokens) return;

  const connection = { baseUrl, model, contextTokens };
  await connections.add(connection, key);
  await offerAsDefault(connection);
}

async function askAddress(): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    ...STEP,
    prompt:
      'The address of an OpenAI-compatible endpoint. Ollama uses port 11434, LM Studio 1234 and llama.cpp 8080.',
    placeHolder: 'http://localhost:11434/v1',
    validateInput: (text) =>
      baseUrlOf(text)
        ? undefined
        : 'Give an address that begins with http:// or https://, with no password or query.',
  });
  return typed && baseUrlOf(typed);
}

async function askKey(baseUrl: string, stored: string | undefined): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    ...STEP,
    prompt: `The API key for ${new URL(baseUrl).host}, kept in the editor's secret storage. Leave it empty if none is needed.`,
    password: true,
    value: stored,
    validateInput: (text) => (/^[!-~]*$/.test(text.trim()) ? undefined : 'A key has no spaces or accents.'),
  });
  return typed?.trim();
}

async function askModel(endpoint: Endpoint): Promise<string | undefined> {
  const progress = { location: vscode.ProgressLocation.Window, title: 'Asking the endpoint for its models' };
  const names = await vscode.window.withProgress(progress, () =>
    endpoint.models().catch((error: unknown) => {
      // Not every endpoint lists its models.
      if (troubleOf(error) === 'stale') return [];
      throw new DeputyError('no-model', `The model was not connected: ${messageOf(error)}`);
    }),
  );
  if (names.length > 0) {
    return vscode.window.showQuickPick(names.sort(), {
      ...STEP,
      placeHolder: 'Choose a model that can call tools',
    });
  }
  const prompt = "The endpoint lists no models. Type the model's name, or start again with another address.";
  return (await vscode.window.showInputBox({ ...STEP, prompt }))?.trim();
}

async function askContextTokens(): Promise<number | undefined> {
  const tokensIn = (text: string): number => Number(text.replace(/[\s,_]/g, '').replace(/k$/i, '000'));
  const typed = await vscode.window.showInputBox({
    ...STEP,
    prompt:
      'The context size, in tokens, that the server gives this model. Deputy keeps each request within it.',
    value: String(DEFAULT_CONTEXT_TOKENS),
    validateInput: (text) =>
      Number.isSafeInteger(tokensIn(text)) && tokensIn(text) >= SMALLEST_CONTEXT_TOKENS
        ? undefined
        : `Give a whole number of at least ${SMALLEST_CONTEXT_TOKENS}.`,
  });
  return typed === undefined ? undefined : tokensIn(typed);
}

async function offerAsDefault(connection: Connection): Promise<void> {
  const id = modelIdOf(connection);
  const present = defaultModel();
  if (!present || present === id) {
    await saveUserSetting('model', id);
    void vscode.window.showInformationMessage(
      plain(`${connection.model} is connected, and tasks will use it.`),
    );
    return;
  }
  void vscode.window
    .showInformationMessage(plain(`${connection.model} is connected. Tasks still use ${present}.`), USE)
    .then((choice) => (choice === USE ? saveUserSetting('model', id) : undefined));
}

async function disconnect(connections: Connections): Promise<void> {
  const items = connections.list().map((each) => ({ label: each.model, description: each.baseUrl, each }));
  if (items.length === 0) {
    throw new DeputyError('no-model', 'No model is connected. "Deputy: Connect a Model" adds one.');
  }
  const picked = await vscode.window.showQuickPick(items, { title: 'Disconnect a Model' });
  if (!picked) return;
  await connections.remove(picked.each);
  if (defaultModel() === modelIdOf(picked.each)) await saveUserSetting('model', undefined);
}

function defaultModel(): string | undefined {
  return vscode.workspace.getConfiguration('deputy').get('model');
}
