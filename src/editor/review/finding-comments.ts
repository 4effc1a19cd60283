import * as vscode from 'vscode';
import type { CheckedFinding } from '../../contract/task';
import { EVIDENCE_CAVEAT, EVIDENCE_LABELS } from '../../review/findings';
import type { Engine } from '../../tasks/engine';
import { checkFindings } from '../../verify/evidence';
import { uriOf } from '../resources';

interface Shown {
  engine: Engine;
  finding: CheckedFinding;
}

function keyOf(engine: Engine, { path, line, message }: CheckedFinding): string {
  return JSON.stringify([engine.folder, path, line, message]);
}

async function presentText(uri: vscode.Uri): Promise<string | undefined> {
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  return (
    open?.getText() ??
    vscode.workspace.fs.readFile(uri).then(
      (bytes) => new TextDecoder().decode(bytes),
      () => undefined,
    )
  );
}

/** Findings as comments beside the code. Only supported ones come here, since the others have no place. */
export class FindingComments implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('deputy.findings', 'Deputy');
  private readonly threads = new Map<vscode.CommentThread, Shown>();
  /** Also those that were dismissed, so that a later part of the same review does not bring them back. */
  private readonly seen = new Set<string>();

  async add(engine: Engine, findings: CheckedFinding[]): Promise<void> {
    const fresh = findings.filter((finding) => !this.seen.has(keyOf(engine, finding)));
    for (const finding of fresh) this.seen.add(keyOf(engine, finding));
    // The user has gone on typing since the snapshot, so each quotation is looked up again.
    const now = await checkFindings(fresh, (path) => presentText(uriOf(engine, path)));
    for (const [index, finding] of fresh.entries()) this.show(engine, finding, now[index] ?? finding);
  }

  at(thread: vscode.CommentThread): Shown | undefined {
    return this.threads.get(thread);
  }

  dismiss(thread: vscode.CommentThread): void {
    if (this.threads.delete(thread)) thread.dispose();
  }

  clear(): void {
    for (const thread of this.threads.keys()) this.dismiss(thread);
    this.seen.clear();
  }

  dispose(): void {
    this.controller.dispose();
  }

  private show(engine: Engine, finding: CheckedFinding, now: CheckedFinding): void {
    const line = Math.max(now.line - 1, 0);
    const outdated = now.evidence === 'unsupported';
    const comment: vscode.Comment = {
      author: { name: 'Deputy' },
      label: finding.severity,
      // A string is shown as plain text.
      body: finding.message,
      mode: vscode.CommentMode.Preview,
    };
    const range = new vscode.Range(line, 0, line, 0);
    const thread = this.controller.createCommentThread(uriOf(engine, finding.path), range, [comment]);
    thread.label = outdated
      ? 'The quoted code has changed since'
      : `${EVIDENCE_LABELS[finding.evidence]}. ${EVIDENCE_CAVEAT}`;
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.threads.set(thread, { engine, finding });
  }
}
