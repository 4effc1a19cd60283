import * as vscode from 'vscode';
import type { Subscription } from '../../contract/events';
import { reviewOutcome } from '../../review/outcome';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { endingOf, hasEnded } from '../../tasks/state/record';
import { withEachEngine } from '../each-engine';
import { command } from '../ui';
import { FailedCommands } from './failed-commands';
import {
  challengeFindings,
  dismissFinding,
  exportFindings,
  fixFinding,
  outcomeFor,
  showFindings,
} from './finding-commands';
import { FindingComments } from './finding-comments';
import {
  investigateAnything,
  investigateCommand,
  investigateProblem,
  problemActions,
} from './investigate-commands';
import { reviewChanges, reviewFile } from './review-commands';

/** An editing task's findings are about its own worktree, and a nested child's go to its parent. */
function commentOnFindings(engine: Engine, comments: FindingComments): Subscription {
  return engine.onDidChange((change) => {
    const task = change.kind === 'task' ? engine.tasks.find(change.id) : undefined;
    const group = change.kind === 'group' ? engine.groups.find(change.id) : undefined;
    // A review that only carries findings over has no task whose end would show them.
    if (group?.kind === 'review' && (group.carried?.findings.length || comments.knows(group.id)))
      void comments.add(engine, reviewOutcome(engine, group));
    const fixed = task?.disposition === 'merged' && task.request.fixes;
    if (fixed) comments.dismissWhere(({ finding }) => fixed.includes(finding.id));
    if (!task || !hasEnded(task) || task.scope.length > 0 || task.parent) return;
    const isNews = engine.tasks.runsHere(task.id) && endingOf(task)?.report?.findings.length;
    if (isNews || comments.knows(task.id) || comments.knows(task.group ?? ''))
      void comments.add(engine, outcomeFor(engine, task));
  });
}

export function registerReviews(engines: Engines): vscode.Disposable {
  const comments = new FindingComments();
  const failed = new FailedCommands();
  return vscode.Disposable.from(
    comments,
    failed,
    withEachEngine(engines, (engine) => commentOnFindings(engine, comments)),
    command('deputy.reviewChanges', (...args: unknown[]) => reviewChanges(engines, args)),
    command('deputy.reviewFile', (...args: unknown[]) => reviewFile(engines, args)),
    command('deputy.investigate', (...args: unknown[]) => investigateAnything(engines, failed, args)),
    command('deputy.investigateCommand', () => investigateCommand(engines, failed)),
    command('deputy.investigateProblem', (uri: vscode.Uri, problem: vscode.Diagnostic) =>
      investigateProblem(engines, uri, problem),
    ),
    command('deputy.exportFindings', (id: unknown) => exportFindings(engines, id)),
    command('deputy.showFindings', (id: unknown) => showFindings(engines, comments, id)),
    command('deputy.clearFindings', () => comments.clear()),
    command('deputy.fixFinding', (thread: vscode.CommentThread) => fixFinding(comments, thread)),
    command('deputy.dismissFinding', (thread: vscode.CommentThread) => dismissFinding(comments, thread)),
    command('deputy.challengeFindings', (id: unknown) => challengeFindings(engines, id)),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, problemActions, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
}
