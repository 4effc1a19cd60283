import { isAbsolute, join, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { DeputyError } from '../contract/errors';
import { count } from '../contract/wording';
import type { Engine } from '../tasks/engine';

/** The Explorer passes `(uri, uris)`, and Source Control its resources or its repository. */
export function urisAmong(args: unknown[]): vscode.Uri[] {
  const uris = args.flat().flatMap((arg) => {
    const { resourceUri, rootUri } = Object(arg) as Record<string, unknown>;
    return [arg, resourceUri, rootUri].filter((each) => each instanceof vscode.Uri);
  });
  return [...new Map(uris.map((uri) => [uri.fsPath, uri])).values()];
}

export function pathIfWithin(engine: Engine, uri: vscode.Uri): string | undefined {
  const path = relative(engine.folder, uri.fsPath).replaceAll(sep, '/');
  const outside = uri.scheme !== 'file' || isAbsolute(path) || path.split('/')[0] === '..';
  return outside ? undefined : path;
}

export function pathOf(engine: Engine, uri: vscode.Uri): string {
  const path = pathIfWithin(engine, uri);
  if (path !== undefined) return path;
  throw new DeputyError(
    'invalid-request',
    `${uri.fsPath} is not a saved file in ${engine.folder}. Save it there, or choose another.`,
  );
}

export function uriOf(engine: Engine, path: string): vscode.Uri {
  return vscode.Uri.file(join(engine.folder, path));
}

/** The active editor, if a command was meant for it: from the palette, or from its own menu. */
export function editorFor(uris: vscode.Uri[]): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return uris.every((uri) => uri.toString() === editor?.document.uri.toString()) ? editor : undefined;
}

export function unsavedIn(engine: Engine): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && pathIfWithin(engine, uri));
}

/** A command that asks its own question says this in it, so that saving is not a second one. */
export function savingNote(engine: Engine): string {
  const { length } = unsavedIn(engine);
  return length > 0 ? ` ${count(length, 'unsaved file')} will be saved first.` : '';
}

export function saveAsNoted(engine: Engine): Promise<void> {
  return saveAll(unsavedIn(engine));
}

export async function saveAll(documents: vscode.TextDocument[]): Promise<void> {
  await Promise.all(
    documents.map(async (document) => {
      // Auto Save cancels a save that it overtakes, which then gives false.
      if ((await document.save()) || (await document.save())) return;
      const name = vscode.workspace.asRelativePath(document.uri);
      throw new DeputyError(
        'invalid-request',
        `${name} could not be saved. Save or revert it, and try again.`,
      );
    }),
  );
}
