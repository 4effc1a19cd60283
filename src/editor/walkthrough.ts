import * as vscode from 'vscode';
import type { Models } from '../models/model';
import type { Engine } from '../tasks/engine';
import type { Engines } from '../tasks/engines';
import type { TaskRecord } from '../tasks/state/record';
import { withEachEngine } from './each-engine';
import type { EditorSettings } from './settings';
import { command, running } from './ui';

/** The context keys that tick the steps in package.json. */
type Milestone = 'hasModel' | 'hasChecks' | 'hasDelegated' | 'hasMerged';

interface Parts {
  engines: Engines;
  models: Models;
  settings: EditorSettings;
  onDidChangeSetup: vscode.Event<void>;
}

/** Ticks a step of Get Started when it has come true, by whatever way, and never for a command that only began. */
export function registerWalkthrough({
  engines,
  models,
  settings,
  onDidChangeSetup,
}: Parts): vscode.Disposable {
  const reached = new Set<Milestone>();
  const reach = (milestone: Milestone): void => {
    if (reached.has(milestone)) return;
    reached.add(milestone);
    void vscode.commands.executeCommand('setContext', `deputy.${milestone}`, true);
  };
  const noteSetup = async (): Promise<void> => {
    if (engines.folders().some((folder) => settings.of(folder).verify.commands.length > 0))
      reach('hasChecks');
    if (!reached.has('hasModel') && (await models.list()).length > 0) reach('hasModel');
  };
  const noteTask = (task: TaskRecord | undefined): void => {
    if (task) reach('hasDelegated');
    if (task?.disposition === 'merged') reach('hasMerged');
  };
  const follow = (engine: Engine): vscode.Disposable => {
    engine.tasks.list().forEach(noteTask);
    return engine.onDidChange((change) =>
      noteTask(change.kind === 'task' ? engine.tasks.find(change.id) : undefined),
    );
  };

  void noteSetup();
  return vscode.Disposable.from(
    onDidChangeSetup(noteSetup),
    withEachEngine(engines, follow),
    command('deputy.getStarted', async () => {
      const open = running('workbench.action.openWalkthrough', 'deputy.deputy#start');
      // The editor reads extensions' walkthroughs at the first call, too late for that call to find this one.
      await open();
      await open();
    }),
  );
}
