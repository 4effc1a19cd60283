import * as vscode from 'vscode';
import { REPRODUCTION_CAVEAT } from '../../contract/reproduction';
import type { ReviewFinding } from '../../contract/review';
import { fenced } from '../../review/escape';
import { EVIDENCE_CAVEAT, isSamePlace, standingLabel } from '../../review/findings';
import { followFindings } from '../../review/follow';
import type { FollowedFinding } from '../../review/follow';
import type { ReviewOutcome } from '../../review/outcome';
import type { Engine } from '../../tasks/engine';
import { spellReproduction } from '../../verify/reproduction';
import { uriOf } from '../resources';
import { presentText } from './present-text';

interface Shown {
  engine: Engine;
  /** The id of its review or task. */
  source: string;
  finding: FollowedFinding;
}

function commentsOn({
  severity,
  message,
  ruling,
  standing,
  reproduction,
  run,
}: FollowedFinding): vscode.Comment[] {
  // A string is shown as plain text.
  const said = (label: string, body: string | vscode.MarkdownString): vscode.Comment => ({
    author: { name: 'Deputy' },
    label,
    body,
    mode: vscode.CommentMode.Preview,
  });
  const proof = standing === 'reproduced' &&
    reproduction && [
      REPRODUCTION_CAVEAT,
      fenced(`$ ${spellReproduction(reproduction)}`),
      fenced(run?.output.trimEnd() ?? ''),
    ];
  return [
    said(severity, message),
    ...(ruling ? [said('a second agent', ruling.reason)] : []),
    ...(proof ? [said('reproduced', new vscode.MarkdownString(proof.join('\n\n')))] : []),
  ];
}

/** Findings as comments beside the code. Only those that stand come here. */
export class FindingComments implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('deputy.findings', 'Deputy');
  private readonly threads = new Map<vscode.CommentThread, Shown>();
  /** Also those that were cleared, so that a later part of the same review does not bring them back. */
  private readonly seen = new Set<string>();
  private readonly sources = new Set<string>();
  private turn: Promise<unknown> = Promise.resolve();

  /** Gives the findings that it showed. Each replaces what an earlier review said about the same code. */
  add(engine: Engine, outcome: ReviewOutcome): Promise<FollowedFinding[]> {
    // In order, or a finding that has just been refuted could come back.
    const shown = this.turn.then(() => this.update(engine, outcome));
    this.turn = shown.catch(() => undefined);
    return shown;
  }

  /** Whether the comments follow this review or task. */
  knows(source: string): boolean {
    return this.sources.has(source);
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
    this.sources.clear();
  }

  dispose(): void {
    this.controller.dispose();
  }

  private async update(engine: Engine, outcome: ReviewOutcome): Promise<FollowedFinding[]> {
    const { id: source, challenging, dismissed, refuted, reviewed } = outcome;
    const keyOf = ({ id, standing }: ReviewFinding): string => `${source} ${id} ${standing}`;
    const followed = await followFindings(engine, outcome, (path) => presentText(engine, path));
    const fresh = followed.filter(
      (each) =>
        !this.seen.has(keyOf(each)) &&
        !challenging.includes(each.id) &&
        each.fix?.disposition !== 'merged' &&
        !(each.gone && reviewed?.foreign),
    );
    const replaced = new Set([...fresh, ...dismissed, ...refuted].map(({ id }) => id));
    this.dismissWhere(
      (old) =>
        old.engine === engine &&
        (replaced.has(old.finding.id) ||
          (old.source !== source && fresh.some((each) => isSamePlace(each, old.finding)))),
    );
    this.sources.add(source);
    for (const finding of dismissed) this.seen.delete(keyOf(finding));
    for (const finding of fresh) {
      this.seen.add(keyOf(finding));
      this.show({ engine, source, finding });
    }
    return fresh;
  }

  private show(shown: Shown): void {
    const { finding, engine } = shown;
    const start = new vscode.Position(Math.max(finding.line - 1, 0), 0);
    const range = new vscode.Range(start, start);
    const thread = this.controller.createCommentThread(
      uriOf(engine, finding.path),
      range,
      commentsOn(finding),
    );
    const caveat = finding.standing === 'unchallenged' ? `. ${EVIDENCE_CAVEAT}` : '';
    thread.label = finding.gone ? 'The quoted code has changed since' : standingLabel(finding) + caveat;
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.threads.set(thread, shown);
  }
}
