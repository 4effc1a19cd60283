import './editor/configure-zod';
import * as vscode from 'vscode';
import type { DeputyApi } from './contract/api';
import { registerAgents } from './editor/agents/register';
import { createApi } from './editor/api';
import { registerChat } from './editor/chat/register';
import { FileChanges } from './editor/file-changes';
import { log } from './editor/log';
import { registerConnectedModels } from './editor/models/connect';
import { Connections } from './editor/models/connections';
import { EditorModels } from './editor/models/editor-models';
import { registerPanel } from './editor/panel/register';
import { registerPlans } from './editor/planning/register';
import { registerReviews } from './editor/review/register';
import { editorServices, onDidChangeUnsaved } from './editor/services';
import { EditorSettings, shareSettings } from './editor/settings';
import { notify, running } from './editor/ui';
import { registerWalkthrough } from './editor/walkthrough';
import { useLauncher } from './launcher/launch';
import { Engines } from './tasks/engines';

let engines: Engines | undefined;

export function activate(context: vscode.ExtensionContext): DeputyApi {
  const { workspace } = vscode;
  useLauncher(context.asAbsolutePath('dist/launcher.js'), (message) => log().warn(message));
  const connections = new Connections(context.secrets);
  const models = new EditorModels(connections);
  const settings = new EditorSettings((problem) =>
    notify('warning', problem, {
      'Open Settings': running('workbench.action.openSettings', '@ext:deputy.deputy'),
    }),
  );
  const services = editorServices(context, settings, models);
  const opened = (engines = new Engines(services));
  const files = new FileChanges();
  const setupChanged = new vscode.EventEmitter<void>();
  const refresh = (): void => {
    settings.forget();
    shareSettings(context);
    opened.settingsChanged();
    setupChanged.fire();
  };
  const takeUpWork = (): void => {
    refresh();
    void opened.foldersChanged().then(() => opened.openThoseWithWork());
  };

  context.subscriptions.push(
    models,
    files,
    setupChanged,
    opened.onDidOpen(() => files.start()),
    models.onDidChange(() => setupChanged.fire()),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('deputy') && refresh()),
    workspace.onDidChangeWorkspaceFolders(takeUpWork),
    workspace.onDidGrantWorkspaceTrust(takeUpWork),
    onDidChangeUnsaved(() => opened.unsavedChanged()),
    registerPanel(context, { engines: opened, models, files, onDidChangeSetup: setupChanged.event }),
    registerAgents(opened, files, setupChanged.event),
    registerWalkthrough({ engines: opened, models, settings, onDidChangeSetup: setupChanged.event }),
    registerReviews(opened),
    registerPlans(opened, (message) => log().warn(message)),
    registerChat(context, opened),
    registerConnectedModels(connections, models),
  );
  const api = createApi(context, opened);
  shareSettings(context);
  opened.unsavedChanged();
  void opened.openThoseWithWork();
  return api;
}

export async function deactivate(): Promise<void> {
  await engines?.dispose();
}
