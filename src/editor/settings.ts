import PQueue from 'p-queue';
import * as vscode from 'vscode';
import { messageOf } from '../contract/errors';
import { readSettings } from '../contract/read-settings';
import type { Settings } from '../contract/settings';
import { writeEditorShare } from '../store/home';
import { log } from './log';

const sharing = new PQueue({ concurrency: 1 });

/** Only the user's own value, whatever the workspace says. */
export function userSetting(key: string): unknown {
  return vscode.workspace.getConfiguration('deputy').inspect(key)?.globalValue;
}

/** Passes the user's settings on to the command line, so that nothing is set twice. */
export function shareSettings(context: vscode.ExtensionContext): void {
  const sections: { properties: object }[] = context.extension.packageJSON.contributes.configuration;
  const settings = Object.fromEntries(
    sections
      .flatMap(({ properties }) => Object.keys(properties))
      .map((key) => [key, userSetting(key.slice('deputy.'.length))])
      .filter(([, value]) => value !== undefined),
  );
  sharing
    .add(() => writeEditorShare({ userDir: context.globalStorageUri.fsPath, settings }))
    .catch((error: unknown) => log().warn(`The command line did not get the settings: ${messageOf(error)}`));
}

export function saveUserSetting(key: string, value: unknown): Thenable<void> {
  return vscode.workspace.getConfiguration('deputy').update(key, value, vscode.ConfigurationTarget.Global);
}

export function saveFolderSetting(folder: string, key: string, value: unknown): Thenable<void> {
  return vscode.workspace
    .getConfiguration('deputy', vscode.Uri.file(folder))
    .update(key, value, vscode.ConfigurationTarget.WorkspaceFolder);
}

/** Each folder's settings, read once for each change. */
export class EditorSettings {
  private readonly known = new Map<string | undefined, Settings>();
  private readonly reported = new Set<string>();

  constructor(private readonly warn: (problem: string) => void) {}

  of(folder?: string): Settings {
    const settings = this.known.get(folder) ?? this.read(folder);
    this.known.set(folder, settings);
    return settings;
  }

  forget(): void {
    this.known.clear();
  }

  private read(folder: string | undefined): Settings {
    const stored = vscode.workspace.getConfiguration('deputy', folder ? vscode.Uri.file(folder) : null);
    const { settings, problems } = readSettings((key) => {
      const found = stored.inspect(key);
      return { user: found?.globalValue, workspace: found?.workspaceFolderValue ?? found?.workspaceValue };
    });
    for (const problem of problems.filter((each) => !this.reported.has(each))) {
      this.reported.add(problem);
      this.warn(problem);
    }
    return settings;
  }
}
