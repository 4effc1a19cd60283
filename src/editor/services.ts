import * as vscode from 'vscode';
import type { Services } from '../tasks/parts/services';
import { log } from './log';
import type { EditorModels } from './models/editor-models';
import { editorTools } from './models/editor-tools';
import type { EditorSettings } from './settings';

const onDisk = (uris: (vscode.Uri | undefined)[]): string[] =>
  uris.flatMap((uri) => (uri?.scheme === 'file' ? uri.fsPath : []));

function terminalFolders({ shellIntegration, creationOptions }: vscode.Terminal): (vscode.Uri | undefined)[] {
  const started = 'cwd' in creationOptions ? creationOptions.cwd : undefined;
  return [shellIntegration?.cwd, typeof started === 'string' ? vscode.Uri.file(started) : started];
}

/** Fires whenever `unsavedFiles` may have changed, and more often. */
export function onDidChangeUnsaved(listener: () => void): vscode.Disposable {
  const { workspace } = vscode;
  return vscode.Disposable.from(
    workspace.onDidOpenTextDocument(listener),
    workspace.onDidChangeTextDocument(listener),
    workspace.onDidSaveTextDocument(listener),
    workspace.onDidCloseTextDocument(listener),
    workspace.onDidChangeNotebookDocument(listener),
    workspace.onDidSaveNotebookDocument(listener),
    workspace.onDidCloseNotebookDocument(listener),
  );
}

export function editorServices(
  context: vscode.ExtensionContext,
  settings: EditorSettings,
  models: EditorModels,
): Services {
  const { workspace, window } = vscode;
  return {
    folders: () => onDisk((workspace.workspaceFolders ?? []).map(({ uri }) => uri)),
    trusted: () => workspace.isTrusted,
    settings: (folder) => settings.of(folder),
    models,
    editorTools,
    unsavedFiles: () =>
      onDisk(
        [...workspace.textDocuments, ...workspace.notebookDocuments]
          .filter(({ isDirty }) => isDirty)
          .map(({ uri }) => uri),
      ),
    openPaths: () =>
      onDisk([
        ...workspace.textDocuments.map(({ uri }) => uri),
        ...window.terminals.flatMap(terminalFolders),
      ]),
    userDir: context.globalStorageUri.fsPath,
    assets: context.asAbsolutePath('dist'),
    log: (message) => log().info(message),
  };
}
