import * as vscode from 'vscode';
import { DeputyError } from '../../contract/errors';

import { foldCase, toFolderPath, toRepoPath } from '../../git/core/paths';
import type { Desk } from '../../panel/desk';
import type { EditorAction } from '../../panel/protocol/actions';
import type { Engine } from '../../tasks/engine';
import { pathIfWithin, saveAll, uriOf } from '../resources';
import type { DiffComments } from '../results/diff-comments';
import { openChanges, openComparison, openDiff } from '../results/diffs';
import { presentText } from '../review/present-text';
import { saveFolderSetting } from '../settings';
import { asTyped } from '../tasks/set-checks';
import { pickModel, readyToDelegate } from '../ui';

type Commands<Kind> = Extract<EditorAction, { kind: Kind; command: string }>['command'];

const { executeCommand } = vscode.commands;

function commandLine(
  name: Commands<'windowCommand'>,
  folder: vscode.Uri | undefined,
): [string, ...unknown[]] {
  switch (name) {
    case 'openFolder':
      return ['workbench.action.files.openFolder'];
    case 'manageTrust':
      return ['workbench.trust.manage'];
    case 'initRepository':
      return ['git.init', true];
    case 'sandboxSettings':
      return ['workbench.action.openSettings', 'deputy.sandbox'];
    case 'budgetSettings':
      return ['workbench.action.openSettings', '@id:deputy.requestBudget,deputy.costBudget'];
    case 'checkSettings':
      return ['deputy.setChecks', folder];
    case 'reviewChanges':
      return ['deputy.reviewChanges', folder];
    default:
      return [`deputy.${name}`];
  }
}

async function showText(language: string, content: string): Promise<void> {
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language, content }));
}

async function onTask(
  engine: Engine,
  comments: DiffComments,
  name: Commands<'taskCommand'>,
  id: string,
): Promise<void> {
  const task = await engine.tasks.resolve(id);
  switch (name) {
    case 'openWorktreeTerminal':
      return vscode.window
        .createTerminal({ name: task.name, cwd: await engine.gate.visitWorktree(id) })
        .show();
    case 'openWorktreeWindow':
      return executeCommand('vscode.openFolder', vscode.Uri.file(await engine.gate.visitWorktree(id)), {
        forceNewWindow: true,
        noRecentEntry: true,
      });
    case 'exportMessages':
      return showText('json', `${JSON.stringify(await engine.tasks.messages(id), undefined, 2)}\n`);
    case 'sendComments':
      return executeCommand('deputy.showTask', (await comments.send(engine, task.id)).id);
    case 'changeModel': {
      const model = await pickModel(engine, `The model for ${task.name}, from its next request on`);
      if (model) await engine.runs.changeModel(id, model);
    }
  }
}

function unsavedAt(engine: Engine, paths: string[]): vscode.TextDocument[] {
  const wanted = new Set(paths.map((path) => foldCase(uriOf(engine, path).fsPath)));
  return vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && wanted.has(foldCase(uri.fsPath)),
  );
}

export function editorDesk(
  comments: DiffComments,
  given: Pick<Desk, 'onDidChangeSetup' | 'onDidChangeFiles' | 'mergeView'>,
): Desk {
  return {
    ...given,
    readyToDelegate,
    trusted: () => vscode.workspace.isTrusted,
    saveFiles: (engine, paths) => saveAll(unsavedAt(engine, paths)),
    comments: (task) => comments.count(task),
    offerStep: async (plan, step) => executeCommand('deputy.offerStep', plan, step),
    exportFindings: async (source) => executeCommand('deputy.exportFindings', source),
    activeFile: (engine) => {
      const uri = vscode.window.activeTextEditor?.document.uri;
      return uri && pathIfWithin(engine, uri);
    },
    presentText,
    openFile: async (engine, path, line = 1) => {
      // A model may have written the path, and toRepoPath refuses one that leaves the repository.
      const { prefix } = engine.repository;
      const at = new vscode.Position(Math.max(0, line - 1), 0);
      const uri = uriOf(engine, toFolderPath(prefix, toRepoPath(prefix, path)));
      await executeCommand('vscode.open', uri, { selection: new vscode.Range(at, at) });
    },
    saveCommands: async ({ folder }, { checks, setup }) => {
      if (setup.length > 0) await saveFolderSetting(folder, 'worktree.setup', asTyped(setup));
      await saveFolderSetting(folder, 'verify.commands', asTyped(checks));
    },
    perform: async (action, engine) => {
      if (action.kind === 'windowCommand') {
        await executeCommand(...commandLine(action.command, engine && vscode.Uri.file(engine.folder)));
      } else if (action.kind === 'copy') await vscode.env.clipboard.writeText(action.text);
      else if (action.kind === 'showMarkdown') await showText('markdown', action.text);
      else if (!engine) throw new DeputyError('no-repository', 'Open a folder in a git repository first.');
      else if (action.kind === 'openDiff') await openDiff(engine, action.id, action.path);
      else if (action.kind === 'openChanges') await openChanges(engine, action.ids);
      else if (action.kind === 'openComparison') await openComparison(engine, action.from, action.to);
      else await onTask(engine, comments, action.command, action.id);
    },
  };
}
