import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { BUILT_IN } from '../../agents/definition/built-in';
import { IGNORED } from '../../agents/load';
import { agentTemplate } from '../../agents/reading/template';
import type { Engines } from '../../tasks/engines';
import { uriOf } from '../resources';
import { pickEngine } from '../ui';

const idFor = (name: string): string => name.trim().toLowerCase().replace(/\s+/g, '-');
const pathFor = (name: string): string => `agents/${idFor(name)}/AGENT.md`;

export async function newAgent(engines: Engines): Promise<void> {
  const engine = await pickEngine(engines);
  if (!engine) return;
  const registry = await engine.catalog.current();
  const name = await vscode.window.showInputBox({
    title: 'New Agent',
    prompt: 'Its name. The file will be agents/<name>/AGENT.md.',
    placeHolder: 'db-specialist',
    validateInput: (typed) => {
      if (!/^[\p{L}\d][\p{L}\d_-]{0,63}$/u.test(idFor(typed)))
        return 'Use up to 64 letters, digits and hyphens.';
      const source = registry.get(typed)?.source;
      if ((source && source !== BUILT_IN) || existsSync(uriOf(engine, pathFor(typed)).fsPath))
        return 'That agent already exists.';
      const message = 'It will replace the built-in agent of that name, and start as a copy of it.';
      return source && { message, severity: vscode.InputBoxValidationSeverity.Info };
    },
  });
  if (!name) return;
  const uri = uriOf(engine, pathFor(name));
  await vscode.workspace.fs.writeFile(uri, Buffer.from(agentTemplate(idFor(name))));
  engine.catalog.invalidate();
  await vscode.window.showTextDocument(uri);
  const { problems } = await engine.catalog.current();
  if (problems.some(({ file, message }) => file === pathFor(name) && message === IGNORED))
    void vscode.window.showWarningMessage(IGNORED);
}

/** The name that it offers is not the registry's own, which would be read back as a source. */
export async function exportRegistry(engines: Engines, target: unknown): Promise<void> {
  const engine = await pickEngine(engines);
  if (!engine) return;
  const registry = (await engine.catalog.current()).export();
  const uri =
    target instanceof vscode.Uri
      ? target
      : await vscode.window.showSaveDialog({
          title: 'Export Registry',
          defaultUri: uriOf(engine, 'agent-registry.json'),
          filters: { JSON: ['json'] },
        });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(uri, Buffer.from(`${JSON.stringify(registry, undefined, 2)}\n`));
  await vscode.window.showTextDocument(uri);
}
