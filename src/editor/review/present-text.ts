import * as vscode from 'vscode';
import type { Engine } from '../../tasks/engine';
import { uriOf } from '../resources';

/** A file as the user sees it, with its unsaved edits. */
export async function presentText(engine: Engine, path: string): Promise<string | undefined> {
  const uri = uriOf(engine, path);
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  // The editor takes a moment to reload a saved document that has changed on disk.
  if (open?.isDirty) return open.getText();
  return vscode.workspace.fs.readFile(uri).then(
    (bytes) => new TextDecoder().decode(bytes),
    () => undefined,
  );
}
