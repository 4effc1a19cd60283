import * as vscode from 'vscode';
import { DeputyError } from '../../contract/errors';
import { chooseModel, named } from '../../models/choose-model';
import { modelIdOf, type Connection } from '../../models/connected/connection';
import { CONNECTED_VENDOR } from '../../models/connected/models';
import { keyOf, type Model, type Models } from '../../models/model';
import { registerIfSupported } from '../optional';
import { saveUserSetting, userSetting } from '../settings';
import { Steps } from '../steps';
import { command, notify, plain } from '../ui';
import { askConnection } from './connect-steps';
import { placeOf, type Connections } from './connections';
import { providerOf } from './provider';

export function registerConnectedModels(connections: Connections, models: Models): vscode.Disposable {
  return vscode.Disposable.from(
    registerIfSupported('model providers', () =>
      vscode.lm.registerLanguageModelChatProvider(CONNECTED_VENDOR, providerOf(connections)),
    ),
    command('deputy.connectModel', () => connect(connections, models)),
    command('deputy.disconnectModel', () => disconnect(connections, models)),
  );
}

const fullNameOf = (connection: Connection): string =>
  keyOf({ vendor: CONNECTED_VENDOR, id: modelIdOf(connection) });

async function connect(connections: Connections, models: Models): Promise<void> {
  const given = await Steps.run('Connect a Model', (steps) => askConnection(steps, connections));
  if (!given) return;
  const { connection, key } = given;
  const present = await chosenModel(models);
  await connections.add(connection, key);
  // One model at two addresses has the address in its name from now on.
  const listed = await models.list();
  const nameOf = (full: string): string => named(listed, full)?.name ?? full;
  const connected = `${nameOf(fullNameOf(connection))} is connected`;
  const use = (): Thenable<void> => saveUserSetting('model', fullNameOf(connection));
  if (present && keyOf(present) !== fullNameOf(connection)) {
    return notify('info', `${connected}. Tasks still use ${nameOf(keyOf(present))}.`, {
      'Use for Tasks': use,
    });
  }
  await use();
  notify('info', `${connected}, and tasks will use it.`);
}

async function disconnect(connections: Connections, models: Models): Promise<void> {
  const items = connections
    .stored()
    .map((each) => ({ label: plain(each.model), description: plain(placeOf(each)), each }));
  if (items.length === 0) {
    throw new DeputyError('no-model', 'No model is connected. "Deputy: Connect a Model" adds one.');
  }
  const picked = await vscode.window.showQuickPick(items, { title: 'Disconnect a Model' });
  if (!picked) return;
  const present = await chosenModel(models);
  await connections.remove(picked.each);
  if (present && keyOf(present) === fullNameOf(picked.each)) await saveUserSetting('model', undefined);
}

/** The model that `deputy.model` names, if it is available. */
async function chosenModel(models: Models): Promise<Model | undefined> {
  const configured = userSetting('model');
  if (typeof configured !== 'string' || !configured) return undefined;
  return (await chooseModel(models, { configured }).catch(() => undefined))?.model;
}
