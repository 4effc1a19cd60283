import * as vscode from 'vscode';
import { DeputyError } from '../../contract/errors';
import type { Models } from '../../models/model';
import { Boards } from '../../panel/boards';
import type { Engines } from '../../tasks/engines';
import type { FileChanges } from '../file-changes';
import { log } from '../log';
import { DiffComments } from '../results/diff-comments';
import { EditorMergeView } from '../results/merge-view';
import { registerResultFiles } from '../results/result-files';
import { checkSetup } from '../tasks/check-setup';
import { delegateCommand } from '../tasks/delegate';
import { Palette } from '../tasks/palette';
import { registerTaskCommands } from '../tasks/task-commands';
import { tryWithCommand } from '../tasks/try-with';
import { registerWindowCommands } from '../tasks/window-commands';
import { command } from '../ui';
import { drawAttention } from './attention';
import { editorDesk } from './desk';
import { PanelView, VIEW_ID } from './view';

interface Parts {
  engines: Engines;
  models: Models;
  files: FileChanges;
  onDidChangeSetup: vscode.Event<void>;
}

/** `target` is a task's id or name, `{ group }` for a plan or a review, or absent for the list. */
async function showTask(engines: Engines, panel: PanelView, target: unknown): Promise<void> {
  if (typeof target === 'string') {
    const engine = await engines.forTask(target);
    return panel.show(engine.folder, { kind: 'task', id: (await engine.tasks.resolve(target)).id });
  }
  const { group: id } = Object(target) as { group?: string };
  if (id === undefined) {
    const busy = engines.opened().find((engine) => engine.tasks.unsettled().length > 0);
    return panel.show(busy?.folder, { kind: 'list' });
  }
  const engine = (await engines.all()).find((each) => each.groups.list().some((group) => group.id === id));
  if (!engine) throw new DeputyError('unknown-task', `There is no plan or review "${id}".`);
  return panel.show(engine.folder, { kind: 'group', id });
}

function onDidChangeDirtiness(listener: () => void): vscode.Disposable {
  const dirty = new WeakSet<vscode.TextDocument>();
  return vscode.Disposable.from(
    vscode.workspace.onDidCloseTextDocument((document) => dirty.delete(document) && listener()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.isDirty === dirty.has(document)) return;
      dirty[document.isDirty ? 'add' : 'delete'](document);
      listener();
    }),
  );
}

/** The panel, and the commands that do from the palette what its buttons do. */
export function registerPanel(
  context: vscode.ExtensionContext,
  { engines, models, files, onDidChangeSetup }: Parts,
): vscode.Disposable {
  const filesChanged = new vscode.EventEmitter<void>();
  const comments = new DiffComments(context.workspaceState);
  const mergeView = new EditorMergeView(context.globalStorageUri);
  const desk = editorDesk(comments, { mergeView, onDidChangeSetup, onDidChangeFiles: filesChanged.event });
  const boards = new Boards(engines, desk);
  const assets = vscode.Uri.joinPath(context.extensionUri, 'dist', 'webview');
  const panel = new PanelView(assets, { engines, boards, desk, log: (message) => log().warn(message) });
  const palette = new Palette(engines, desk, panel, boards);
  return vscode.Disposable.from(
    filesChanged,
    boards,
    comments,
    files.onDidChange(() => filesChanged.fire()),
    comments.onDidChange(() => filesChanged.fire()),
    onDidChangeDirtiness(() => filesChanged.fire()),
    vscode.window.registerWebviewViewProvider(VIEW_ID, panel, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    drawAttention(engines, boards, panel),
    registerResultFiles(engines),
    registerTaskCommands(palette, comments),
    registerWindowCommands(palette, models),
    command('deputy.delegate', delegateCommand(palette)),
    command('deputy.tryWith', tryWithCommand(palette)),
    command('deputy.checkSetup', () => checkSetup(palette)),
    command('deputy.completeMerge', (result: vscode.Uri) => {
      const completion = mergeView.completionOf(result);
      if (completion) return palette.act(completion.engine, completion.action);
      throw new DeputyError(
        'invalid-request',
        "Your edits are kept. Open this conflict again from its task's page.",
      );
    }),
    command('deputy.showTask', (target: unknown) => showTask(engines, panel, target)),
  );
}
