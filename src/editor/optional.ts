import * as vscode from 'vscode';
import { messageOf } from '../contract/errors';
import { log } from './log';

/** Some editors that run VS Code's extensions lack `vscode.lm` and chat, or have stubs that return nothing or throw. */
export function ifSupported<Value>(what: string, use: () => Value): Value | undefined {
  try {
    return use();
  } catch (error) {
    log().info(`This editor does not support ${what}: ${messageOf(error)}`);
    return undefined;
  }
}

export function registerIfSupported(
  what: string,
  register: () => vscode.Disposable | undefined,
): vscode.Disposable {
  const registered = ifSupported(what, register);
  return new vscode.Disposable(() => registered?.dispose?.());
}
