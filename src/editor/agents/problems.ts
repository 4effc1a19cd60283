import * as vscode from 'vscode';
import type { Problem } from '../../agents/definition/definition';
import type { Engine } from '../../tasks/engine';
import { log } from '../log';
import { uriOf } from '../resources';

const { Error: error, Warning: warning, Information: info } = vscode.DiagnosticSeverity;
const SEVERITIES = { error, warning, info };
const END_OF_LINE = 1_000;

/** Shows what is wrong in agent files in the Problems view. */
export class AgentProblems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection('Deputy');
  private readonly byFolder = new Map<Engine, Problem[]>();

  set(engine: Engine, problems: Problem[]): void {
    this.byFolder.set(engine, problems);
    for (const { file, message } of problems) if (file === 'settings') log().warn(message);
    this.collection.clear();
    this.collection.set(
      [...this.byFolder].flatMap(([owner, each]) => each.map((problem) => entryFor(owner, problem))),
    );
  }

  dispose(): void {
    this.collection.dispose();
  }
}

function entryFor(
  engine: Engine,
  { file, line, message, severity }: Problem,
): [vscode.Uri, vscode.Diagnostic[]] {
  const row = Math.max(0, line - 1);
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(row, 0, row, END_OF_LINE),
    message,
    SEVERITIES[severity],
  );
  diagnostic.source = 'Deputy';
  const inUserSettings = file === 'settings' && !engine.settings().fromWorkspace.agents;
  const uri = inUserSettings
    ? vscode.Uri.from({ scheme: 'vscode-settings', path: '/settings.json' })
    : uriOf(engine, file === 'settings' ? '.vscode/settings.json' : file);
  return [uri, [diagnostic]];
}
