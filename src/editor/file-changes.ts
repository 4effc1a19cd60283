import * as vscode from 'vscode';

const SETTLE_MS = 100;
/** Deputy's own state is in `.git`. Only HEAD there bears on a merge. */
const OF_NO_INTEREST = /\/node_modules\/|\/\.git(\/(?!HEAD$)|$)/;

export interface FileEvent {
  uri: vscode.Uri;
  created: boolean;
}

/** Changes on disk, in batches. Nothing is watched until `start`. */
export class FileChanges implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<FileEvent[]>();
  readonly onDidChange = this.changed.event;
  private watcher?: vscode.FileSystemWatcher;
  private batch: FileEvent[] = [];
  private timer?: NodeJS.Timeout;

  start(): void {
    if (this.watcher) return;
    this.watcher = vscode.workspace.createFileSystemWatcher('**');
    this.watcher.onDidCreate((uri) => this.note({ uri, created: true }));
    this.watcher.onDidChange((uri) => this.note({ uri, created: false }));
    this.watcher.onDidDelete((uri) => this.note({ uri, created: false }));
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.watcher?.dispose();
    this.changed.dispose();
  }

  private note(event: FileEvent): void {
    if (OF_NO_INTEREST.test(event.uri.path)) return;
    this.batch.push(event);
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.changed.fire(this.batch.splice(0));
    }, SETTLE_MS);
  }
}
