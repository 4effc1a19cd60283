import * as vscode from 'vscode';
import { DeputyError } from '../../contract/errors';
import type { RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import { fenced } from '../../review/escape';
import type { Engine } from '../../tasks/engine';
import type { TaskRecord } from '../../tasks/state/record';
import { versionOf } from './result-files';

const STORED_AS = 'diffComments.1';
const QUOTED_LINES = 20;

/** As kept in the workspace's state, so that a reload loses no comment. Lines count from 0. */
interface Remark {
  uri: string;
  first: number;
  last: number;
  text: string;
}

/** Comments on results' diffs, which go back to each child as one follow-up. */
export class DiffComments implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly controller = vscode.comments.createCommentController('deputy.result', 'Deputy');
  private readonly remarks = new Map<vscode.CommentThread, Remark>();

  constructor(private readonly storage: vscode.Memento) {
    this.controller.options = { prompt: 'Comment for the agent', placeHolder: 'What should it change here?' };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        versionOf(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
    for (const remark of storage.get<Remark[]>(STORED_AS, [])) {
      const range = new vscode.Range(remark.first, 0, remark.last, 0);
      this.show(this.controller.createCommentThread(vscode.Uri.parse(remark.uri), range, []), remark);
    }
  }

  count(task: string): number {
    return this.on(task).length;
  }

  async add({ thread, text }: vscode.CommentReply): Promise<void> {
    const { start, end } = thread.range ?? new vscode.Range(0, 0, 0, 0);
    this.show(thread, { uri: thread.uri.toString(), first: start.line, last: end.line, text });
    await this.save();
  }

  async remove(...threads: vscode.CommentThread[]): Promise<void> {
    for (const thread of threads) {
      this.remarks.delete(thread);
      thread.dispose();
    }
    await this.save();
  }

  async send(engine: Engine, id: string): Promise<TaskRecord> {
    const comments = this.on(id);
    if (comments.length === 0) {
      throw new DeputyError(
        'invalid-request',
        "There are no comments to send. Add them in the result's diff.",
      );
    }
    const parts = await Promise.all(comments.map(([{ uri }, remark]) => describe(engine, uri, remark)));
    const prompt = ['The user left these comments on your changes. Deal with each.', ...parts].join('\n\n');
    const next = await engine.runs.followUp(engine.tasks.latest(id)?.id ?? id, prompt);
    await this.remove(...comments.map(([thread]) => thread));
    return next;
  }

  dispose(): void {
    this.controller.dispose();
    this.changed.dispose();
  }

  private on(task: string): [vscode.CommentThread, Remark][] {
    return [...this.remarks].filter(([{ uri }]) => versionOf(uri)?.task === task);
  }

  private show(thread: vscode.CommentThread, remark: Remark): void {
    thread.comments = [{ author: { name: 'You' }, body: remark.text, mode: vscode.CommentMode.Preview }];
    thread.label = 'Not sent yet';
    thread.canReply = false;
    this.remarks.set(thread, remark);
  }

  private async save(): Promise<void> {
    this.changed.fire();
    await this.storage.update(STORED_AS, [...this.remarks.values()]);
  }
}

async function describe(engine: Engine, uri: vscode.Uri, { first, last, text }: Remark): Promise<string> {
  const path = toFolderPath(engine.repository.prefix, uri.path.slice(1) as RepoPath);
  const lines = new vscode.Range(first, 0, Math.min(last, first + QUOTED_LINES) + 1, 0);
  const quoted = (await vscode.workspace.openTextDocument(uri)).getText(lines).trimEnd();
  const side = versionOf(uri)?.side === 'before' ? ', as it was before your change' : '';
  return `${path}:${first + 1}${last > first ? `-${last + 1}` : ''}${side}\n${fenced(quoted)}\n${text}`;
}
