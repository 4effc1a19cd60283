import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import type { Lead } from '../../review/investigate';

const OUTPUT_CHARACTERS = 20_000;
/** The shell's code for Ctrl+C. */
const INTERRUPTED = 130;

type Failure = Extract<Lead, { kind: 'command' }>;

/** Remembers, in memory only, the last command that failed in a terminal with shell integration. */
export class FailedCommands implements vscode.Disposable {
  last: Failure | undefined;
  private readonly outputs = new WeakMap<vscode.TerminalShellExecution, Promise<string>>();
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution(({ execution }) => {
      this.outputs.set(execution, tailOf(execution));
    }),
    vscode.window.onDidEndTerminalShellExecution(async ({ execution, exitCode }) => {
      const command = execution.commandLine.value.trim();
      if (exitCode === 0 && this.last?.command === command) this.last = undefined;
      if (!command || !exitCode || exitCode === INTERRUPTED) return;
      this.last = { kind: 'command', command, exitCode, output: await this.outputs.get(execution) };
    }),
  );

  dispose(): void {
    this.listeners.dispose();
  }
}

async function tailOf(execution: vscode.TerminalShellExecution): Promise<string> {
  let tail = '';
  for await (const chunk of execution.read()) tail = (tail + chunk).slice(-OUTPUT_CHARACTERS);
  return stripVTControlCharacters(tail);
}
