import * as vscode from 'vscode';
import { saveUserSetting } from '../settings';
import { connectionOf, modelIdOf, type Connection } from './connection';

const SETTING = 'connectedModels';

/** A key belongs to its address, so an edited address never receives it. */
const secretFor = (baseUrl: string): string => `endpoint-key ${baseUrl}`;

/** The connected models, in the user's settings, and their keys, in secret storage. */
export class Connections {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  readonly onDidChange = (listener: () => void): vscode.Disposable =>
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(`deputy.${SETTING}`)) listener();
    });

  list(): Connection[] {
    return entries().flatMap((entry) => connectionOf(entry) ?? []);
  }

  async keyFor(baseUrl: string): Promise<string | undefined> {
    return this.secrets.get(secretFor(baseUrl));
  }

  async add(connection: Connection, key: string): Promise<void> {
    const secret = secretFor(connection.baseUrl);
    await (key ? this.secrets.store(secret, key) : this.secrets.delete(secret));
    await saveUserSetting(SETTING, [...entriesBesides(connection), connection]);
  }

  async remove(connection: Connection): Promise<void> {
    await saveUserSetting(SETTING, entriesBesides(connection));
    const { baseUrl } = connection;
    if (!this.list().some((other) => other.baseUrl === baseUrl))
      await this.secrets.delete(secretFor(baseUrl));
  }
}

/** Only the user's own value: a workspace must not say where code is sent. */
function entries(): unknown[] {
  return [vscode.workspace.getConfiguration('deputy').inspect(SETTING)?.globalValue ?? []].flat();
}

function entriesBesides(connection: Connection): unknown[] {
  return entries().filter((entry) => {
    const other = connectionOf(entry);
    return !other || modelIdOf(other) !== modelIdOf(connection);
  });
}
