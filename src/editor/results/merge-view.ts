import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import * as vscode from 'vscode';
import type { MergeView } from '../../panel/desk';
import type { Action } from '../../panel/protocol/actions';
import type { Engine } from '../../tasks/engine';
import type { ConflictFile } from '../../tasks/merge/conflicts';

const { executeCommand } = vscode.commands;

type Version = 'base' | 'ours' | 'theirs' | 'merged';

/** The editor's three-way merge, on copies. What the user has made of one lasts until it is handed in. */
export class EditorMergeView implements MergeView {
  private readonly completions = new Map<string, { engine: Engine; action: Action }>();

  constructor(private readonly storage: vscode.Uri) {}

  /** What the button in a merge editor's title does. */
  completionOf(result: vscode.Uri): { engine: Engine; action: Action } | undefined {
    return this.completions.get(result.fsPath);
  }

  async open(engine: Engine, file: ConflictFile, action: Action): Promise<void> {
    for (const version of ['base', 'ours', 'theirs', 'merged'] as const) {
      const { fsPath } = this.copyOf(file, version);
      await mkdir(dirname(fsPath), { recursive: true });
      if (!existsSync(fsPath)) await writeFile(fsPath, file[version] ?? '');
    }
    this.completions.set(this.copyOf(file, 'merged').fsPath, { engine, action });
    await this.show(file);
  }

  async complete(file: ConflictFile): Promise<Uint8Array | undefined> {
    await this.show(file);
    // It warns of conflicts that are still open, saves and closes.
    const outcome = await executeCommand<{ successful: boolean } | undefined>('mergeEditor.acceptMerge');
    return outcome?.successful ? readFile(this.copyOf(file, 'merged').fsPath) : undefined;
  }

  async forget(file: ConflictFile): Promise<void> {
    this.completions.delete(this.copyOf(file, 'merged').fsPath);
    await rm(this.folderOf(file), { recursive: true, force: true });
  }

  /** The editor has no public command for this. Its own Git extension uses the same one. */
  private async show(file: ConflictFile): Promise<void> {
    await executeCommand('_open.mergeEditor', {
      base: this.copyOf(file, 'base'),
      input1: { uri: this.copyOf(file, 'theirs'), title: "Agent's" },
      input2: { uri: this.copyOf(file, 'ours'), title: 'Yours' },
      output: this.copyOf(file, 'merged'),
    });
  }

  private folderOf({ path, stamp }: ConflictFile): string {
    const name = createHash('sha256').update(`${stamp} ${path}`).digest('hex').slice(0, 12);
    return join(this.storage.fsPath, 'deputy-conflicts', name);
  }

  private copyOf(file: ConflictFile, version: Version): vscode.Uri {
    return vscode.Uri.file(join(this.folderOf(file), version, posix.basename(file.path)));
  }
}
