import { stat } from 'node:fs/promises';
import * as vscode from 'vscode';
import { messageOf } from '../../contract/errors';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { withEachEngine } from '../each-engine';
import type { FileChanges, FileEvent } from '../file-changes';
import { log } from '../log';
import { pathIfWithin } from '../resources';
import { command } from '../ui';
import { exportRegistry, newAgent } from './commands';
import { AgentProblems } from './problems';
import { agentTree } from './tree';

const AGENT_FILE = /\/agent\.md$|\/\.(claude|github)\/agents\/.*\.md$/i;
/** With more changes than this, reading the agents again costs less than looking at each. */
const MOST_LOOKED_AT = 100;

/** A folder that is moved in arrives as one event, whatever it holds. */
async function mayDefineAgents(engine: Engine, { uri, created }: FileEvent): Promise<boolean> {
  if (AGENT_FILE.test(uri.path) || uri.path.endsWith('/.gitignore') || engine.catalog.restsOn(uri.fsPath))
    return true;
  return created && ((await stat(uri.fsPath).catch(() => undefined))?.isDirectory() ?? false);
}

async function reloadIfTouched(engine: Engine, batch: FileEvent[]): Promise<void> {
  const events = batch.filter(({ uri }) => pathIfWithin(engine, uri));
  const touched =
    events.length > MOST_LOOKED_AT ||
    (await Promise.all(events.map((event) => mayDefineAgents(engine, event)))).includes(true);
  if (touched) engine.catalog.invalidate();
}

export function registerAgents(
  engines: Engines,
  files: FileChanges,
  onDidChangeSetup: vscode.Event<void>,
): vscode.Disposable {
  const problems = new AgentProblems();
  const changed = new vscode.EventEmitter<void>();
  const failed = (error: unknown): void => log().warn(messageOf(error));
  const show = (engine: Engine): void =>
    queueMicrotask(() => {
      if (!engines.opened().includes(engine)) return;
      engine.catalog.current().then((registry) => problems.set(engine, registry.problems), failed);
      changed.fire();
    });
  const reload = (batch: FileEvent[]): void =>
    engines.opened().forEach((engine) => void reloadIfTouched(engine, batch));
  // Working on an agent's file is using Deputy: its problems should show.
  const openFor = (editor: vscode.TextEditor | undefined): void => {
    const uri = editor?.document.uri;
    const folder = uri && AGENT_FILE.test(uri.path) && vscode.workspace.getWorkspaceFolder(uri);
    if (folder) engines.open(folder.uri.fsPath).catch(failed);
  };
  return vscode.Disposable.from(
    problems,
    changed,
    withEachEngine(engines, (engine) => {
      show(engine);
      return engine.catalog.onDidChange(() => show(engine));
    }),
    engines.onDidClose((engine) => problems.set(engine, [])),
    files.onDidChange(reload),
    onDidChangeSetup(() => changed.fire()),
    // The watcher can miss a folder that was made a moment after its parent.
    vscode.workspace.onDidSaveTextDocument(({ uri }) => reload([{ uri, created: false }])),
    vscode.window.onDidChangeActiveTextEditor(openFor),
    vscode.window.registerTreeDataProvider('deputy.agentList', agentTree(engines, changed.event)),
    command('deputy.newAgent', () => newAgent(engines)),
    command('deputy.exportRegistry', (target: unknown) => exportRegistry(engines, target)),
  );
}
