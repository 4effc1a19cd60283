import * as vscode from 'vscode';
import { codeOf, DeputyError, messageOf } from '../contract/errors';
import { count } from '../contract/wording';
import { keyOf, type ModelInfo } from '../models/model';
import { choicesOf, runnerIn } from '../models/runners';
import type { Engine } from '../tasks/engine';
import type { Engines } from '../tasks/engines';
import { log } from './log';
import { settleBudget } from './models/budget';
import { saveAll, unsavedIn } from './resources';
import { saveUserSetting } from './settings';

const ZERO_WIDTH_SPACE = '\u200b';

/** Notifications and pickers turn `[text](command:…)` into a link and `$(name)` into an icon. */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

/** Shows a message with buttons that run commands. It does not wait for a click. */
export function notify(
  level: 'info' | 'warning' | 'error',
  text: string,
  buttons: Record<string, () => unknown> = {},
): void {
  const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;
  const show = { info: showInformationMessage, warning: showWarningMessage, error: showErrorMessage }[level];
  Promise.resolve(show(plain(text), ...Object.keys(buttons)))
    .then((chosen) => chosen && buttons[chosen]?.())
    .catch(showError);
}

export function running(id: string, ...args: unknown[]): () => Thenable<unknown> {
  return () => vscode.commands.executeCommand(id, ...args);
}

export function showError(error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  if (!(error instanceof DeputyError)) {
    log().error(error instanceof Error ? error : messageOf(error));
    return notify('error', messageOf(error), { 'Show Log': running('deputy.showLog') });
  }
  const models = { 'Connect a Model': running('deputy.connectModel') };
  notify('error', error.message, codeOf(error) === 'no-model' ? models : {});
}

/** Registers a command whose refusals the user gets to read. */
export function command<Args extends unknown[]>(
  id: string,
  run: (...args: Args) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (...args: Args) => {
    try {
      return await run(...args);
    } catch (error) {
      return showError(error);
    }
  });
}

/** The folder of this file, or of the active one. It asks only when neither tells. */
export async function pickEngine(engines: Engines, uri?: vscode.Uri): Promise<Engine | undefined> {
  const file = uri ?? vscode.window.activeTextEditor?.document.uri;
  const holder = file && vscode.workspace.getWorkspaceFolder(file);
  if (holder && uri) return engines.open(holder.uri.fsPath);
  const all = await engines.all();
  const active = all.find(({ folder }) => folder === holder?.uri.fsPath);
  if (active) return active;
  if (all.length <= 1) return all[0] ?? engines.open();
  const folder = await vscode.window.showWorkspaceFolderPick({ placeHolder: 'Which folder is this for?' });
  return folder && engines.open(folder.uri.fsPath);
}

/** In words, for a row of a picker. */
export function costOf({
  price,
  billedByRequest,
}: Pick<ModelInfo, 'price' | 'billedByRequest'>): string | undefined {
  if (billedByRequest) return 'Billed by request';
  const dollars = (amount: number): string => `$${Number(amount.toPrecision(3))}`;
  return price && `${dollars(price.input)} in and ${dollars(price.output)} out, for a million tokens`;
}

/** Gives the model's full name, with its vendor. */
export async function pickModel(engine: Pick<Engine, 'models'>, title: string): Promise<string | undefined> {
  const models = await choicesOf(engine.models);
  const connect = { label: '$(plug) Connect a Model…', id: undefined };
  const items = models.map((model) => ({
    label: plain(model.name),
    description: plain(keyOf(model)),
    detail: runnerIn(keyOf(model)) ? 'An outside agent, with its own sign-in and model' : costOf(model),
    id: keyOf(model),
  }));
  const chosen = await vscode.window.showQuickPick([...items, connect], {
    title,
    ignoreFocusOut: true,
    matchOnDescription: true,
  });
  if (chosen === connect) await vscode.commands.executeCommand('deputy.connectModel');
  return chosen?.id;
}

async function settleModel(engine: Engine): Promise<boolean> {
  if (engine.settings().model) return true;
  // A runner is never used unasked, and is no reason to ask someone who has just one model.
  const isOnlyChoice = (await engine.models.list()).length === 1;
  if (isOnlyChoice || (await choicesOf(engine.models)).length === 0) return true;
  const id = await pickModel(engine, 'Which model should agents use? You can change it later.');
  if (id) await saveUserSetting('model', id);
  return engine.settings().model !== '';
}

async function offerToSave(engine: Engine): Promise<boolean> {
  const unsaved = unsavedIn(engine);
  if (unsaved.length === 0) return true;
  const names = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join(', ');
  const save = {
    label: `$(save-all) Save ${count(unsaved.length, 'file')} first`,
    description: plain(names),
  };
  const chosen = await vscode.window.showQuickPick([save, { label: '$(file) Use the files as last saved' }], {
    title: 'Agents see only what is saved',
    ignoreFocusOut: true,
  });
  if (chosen === save) await saveAll(unsaved);
  return chosen !== undefined;
}

/** Settles the model and the budget, and offers to save editors. False if the user backs out. */
export async function readyToDelegate(engine: Engine, { model }: { model?: string } = {}): Promise<boolean> {
  return (
    (model !== undefined || (await settleModel(engine))) &&
    (await settleBudget(engine, model)) &&
    offerToSave(engine)
  );
}
