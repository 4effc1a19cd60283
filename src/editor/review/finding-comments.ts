import * as vscode from 'vscode';
import { EVIDENCE_CAVEAT, evidenceLabel, isSamePlace } from '../../review/findings';
import { followFindings } from '../../review/follow';
import type { FollowedFinding } from '../../review/follow';
import type { ReviewOutcome } from '../../review/outcome';
import type { Engine } from '../../tasks/engine';
import { uriOf } from '../resources';
import { presentText } from './present-text';

interface Shown {
  engine: Engine;
  /** The id of its review or task. */
  source: string;
  finding: FollowedFinding;
}

/** Findings as comments beside the code. Only supported ones come here, since the others have no place. */
export class FindingComments implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('deputy.findings', 'Deputy');
  private readonly threads = new Map<vscode.CommentThread, Shown>();
  /** Also those that were dismissed, so that a later part of the same review does not bring them back. */
  private readonly seen = new Set<string>();

  /** Gives the findings that it showed. Each replaces what an earlier review said about the same code. */
  async add(engine: Engine, outcome: ReviewOutcome): Promise<FollowedFinding[]> {
    const source = outcome.id;
    const followed = await followFindings(engine, outcome, (path) => presentText(engine, path));
    const fresh = followed.filter(
      ({ id, fix, gone }) =>
        !this.seen.has(source + id) && fix?.disposition !== 'merged' && !(gone && outcome.reviewed?.foreign),
    );
    this.dismissWhere(
      (old) =>
        old.engine === engine &&
        old.source !== source &&
        fresh.some((each) => isSamePlace(each, old.finding)),
    );
    for (const finding of fresh) {
      this.seen.add(source + finding.id);
      this.show({ engine, source, finding });
    }
    return fresh;
  }

  at(thread: vscode.CommentThread): Shown | undefined {
    return this.threads.get(thread);
  }

  dismiss(thread: vscode.CommentThread): void {
    if (this.threads.delete(thread)) thread.dispose();
  }

  dismissWhere(matches: (shown: Shown) => boolean): void {
    for (const [thread, shown] of this.threads) if (matches(shown)) this.dismiss(thread);
  }

  clear(): void {
    this.dismissWhere(() => true);
    this.seen.clear();
  }

  dispose(): void {
    this.controller.dispose();
  }

  private show(shown: Shown): void {
    const { path, line, severity, message, gone } = shown.finding;
    const comment: vscode.Comment = {
      author: { name: 'Deputy' },
      label: severity,
      // A string is shown as plain text.
      body: message,
      mode: vscode.CommentMode.Preview,
    };
    const start = new vscode.Position(Math.max(line - 1, 0), 0);
    const range = new vscode.Range(start, start);
    const thread = this.controller.createCommentThread(uriOf(shown.engine, path), range, [comment]);
    thread.label = gone
      ? 'The quoted code has changed since'
      : `${evidenceLabel(shown.finding)}. ${EVIDENCE_CAVEAT}`;
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.threads.set(thread, shown);
  }
}
