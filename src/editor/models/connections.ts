import * as vscode from 'vscode';
import {
  addressOf,
  connectionOf,
  keyInEnvironment,
  modelIdOf,
  secretNameOf,
} from '../../models/connected/connection';
import type { Connection, Server } from '../../models/connected/connection';
import { connectedModels, type ConnectedModel } from '../../models/connected/models';
import { tryConnection } from '../../models/connected/setup';
import { ModelError } from '../../models/failures';
import { saveUserSetting, userSetting } from '../settings';
import { Steps } from '../steps';

const SETTING = 'connectedModels';

/** The connected models, in the user's settings, and their keys, in secret storage. */
export class Connections {
  private readonly models = connectedModels(entries, (server) => this.keyFor(server));
  private readonly askingForKey = new Map<string, Promise<boolean>>();

  constructor(private readonly secrets: vscode.SecretStorage) {}

  readonly onDidChange = (listener: () => void): vscode.Disposable =>
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(`deputy.${SETTING}`)) listener();
    });

  stored(): Connection[] {
    return entries().flatMap((entry) => connectionOf(entry) ?? []);
  }

  async list(): Promise<ConnectedModel[]> {
    const models = await this.models.list();
    return models.map((model) => {
      const hasTwin = models.some((other) => other.name === model.name && other.id !== model.id);
      const name = hasTwin ? `${model.name} (${placeOf(model.connection)})` : model.name;
      return { ...model, name, send: (...args) => this.send(model, args) };
    });
  }

  async keyFor(server: Server): Promise<string | undefined> {
    return this.secrets.get(secretNameOf(server));
  }

  async add(connection: Connection, key: string): Promise<void> {
    const secret = secretNameOf(connection);
    await (key ? this.secrets.store(secret, key) : this.secrets.delete(secret));
    await saveUserSetting(SETTING, [...entriesBesides(connection), connection]);
  }

  async remove(connection: Connection): Promise<void> {
    await saveUserSetting(SETTING, entriesBesides(connection));
    const secret = secretNameOf(connection);
    if (!this.stored().some((other) => secretNameOf(other) === secret)) await this.secrets.delete(secret);
  }

  /** Settings reach another browser or machine, and keys do not. */
  private async *send(
    model: ConnectedModel,
    args: Parameters<ConnectedModel['send']>,
  ): ReturnType<ConnectedModel['send']> {
    const { connection } = model;
    const hadKey = Boolean((await this.keyFor(connection)) || keyInEnvironment(connection));
    try {
      yield* model.send(...args);
    } catch (error) {
      const lacksKey = !hadKey && error instanceof ModelError && error.kind === 'unauthorized';
      if (!lacksKey || !(await this.obtainKey(connection))) throw error;
      yield* model.send(...args);
    }
  }

  /** Tasks that start together share one question. */
  private obtainKey(connection: Connection): Promise<boolean> {
    const secret = secretNameOf(connection);
    const asking =
      this.askingForKey.get(secret) ??
      this.askForKey(connection).finally(() => this.askingForKey.delete(secret));
    this.askingForKey.set(secret, asking);
    return asking;
  }

  private async askForKey(connection: Connection): Promise<boolean> {
    if (await this.keyFor(connection)) return true;
    const key = await Steps.run(`${connection.model} needs its key`, (steps) =>
      steps.text({
        prompt: `This editor has no API key for ${placeOf(connection)}. It will keep it in its secret storage.`,
        password: true,
        read: async (typed) => {
          await tryConnection(connection, typed, { signal: steps.signal });
          return typed;
        },
      }),
    );
    if (key) await this.secrets.store(secretNameOf(connection), key);
    return key !== undefined;
  }
}

/** A server's address, as short as still tells it from another. */
export function placeOf(server: Server): string {
  return addressOf(server)?.replace(/^https?:\/\/|\/v1\w*$|\?.*/g, '') ?? String(server.provider);
}

/** Only the user's own value: a workspace must not say where code is sent. */
function entries(): unknown[] {
  return [userSetting(SETTING) ?? []].flat();
}

function entriesBesides(connection: Connection): unknown[] {
  return entries().filter((entry) => {
    const other = connectionOf(entry);
    return !other || modelIdOf(other) !== modelIdOf(connection);
  });
}
