import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { keyOf, type ModelRef } from '../../src/models/model';
import type { ScriptedModels } from '../support/model-extension/extension';
import { UserRepository } from '../support/repository';
import { ScriptedModel, type Script } from '../support/scripted-model';
import { onFinished } from './index';

export { afterEach, beforeEach, onFinished, test } from './index';

/** Activates Deputy and returns its extension API. */
export async function deputy<Api>(): Promise<Api> {
  return vscode.extensions.getExtension<Api>('deputy.deputy')!.activate();
}

/** The real git repository of a workspace folder. It starts with one commit, of README.md. */
export function repository(index = 0) {
  return new UserRepository(vscode.workspace.workspaceFolders![index]!.uri.fsPath);
}

/** Makes these the only scripted models behind `vscode.lm`. */
export async function serveModels(...models: ScriptedModel[]) {
  const provider = await vscode.extensions.getExtension<ScriptedModels>('deputy.scripted-model')!.activate();
  provider.serve(models);
  const keys = (list: readonly ModelRef[]) =>
    list
      .filter(({ vendor }) => vendor !== 'deputy')
      .map(keyOf)
      .sort()
      .join();
  await until(async () => keys(await vscode.lm.selectChatModels()) === keys(models));
}

/** Puts one model, with the id `scripted`, behind `vscode.lm`. */
export async function script(answers: Script) {
  const model = new ScriptedModel(answers);
  await serveModels(model);
  return model;
}

/** Changes settings, by their full names, until the test ends. */
export async function configure(
  settings: Record<string, unknown>,
  target = vscode.ConfigurationTarget.Global,
) {
  for (const [name, value] of Object.entries(settings)) {
    const before = vscode.workspace.getConfiguration().inspect(name);
    const earlier =
      target === vscode.ConfigurationTarget.Global ? before?.globalValue : before?.workspaceValue;
    await vscode.workspace.getConfiguration().update(name, value, target);
    onFinished(() => vscode.workspace.getConfiguration().update(name, earlier, target));
  }
}

/** Stands in for the user at one of the editor's prompts, until the test ends. */
export function answer(prompt: keyof typeof vscode.window, reply: (...shown: never[]) => unknown) {
  const original = vscode.window[prompt];
  Reflect.set(vscode.window, prompt, async (...shown: never[]) => reply(...shown));
  onFinished(() => Reflect.set(vscode.window, prompt, original));
}

/** Waits for a truthy value, and returns it. */
export async function until<Value>(read: () => Value | PromiseLike<Value>, what = String(read)) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(50)) {
    const value = await read();
    if (value) return value;
  }
  throw new Error(`This never came true: ${what}`);
}
