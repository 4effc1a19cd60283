import * as vscode from 'vscode';
import { holderOfFindings } from '../../api/findings';
import { DeputyError } from '../../contract/errors';
import { challengeCost, challengeReview } from '../../review/challenge';
import { dismissFindings } from '../../review/dismiss';
import { fixFindings } from '../../review/fix';
import { findingsMarkdown } from '../../review/markdown';
import { outcomeNamed, reviewOutcome, taskOutcome } from '../../review/outcome';
import type { ReviewOutcome } from '../../review/outcome';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { endingOf } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import { uriOf } from '../resources';
import { plain, readyToDelegate } from '../ui';
import type { FindingComments } from './finding-comments';

interface Source {
  engine: Engine;
  outcome: ReviewOutcome;
}

/** A reviewer's findings are merged with those of its review. */
export function outcomeFor(engine: Engine, task: TaskRecord): ReviewOutcome {
  const group = task.group === undefined ? undefined : engine.groups.find(task.group);
  return group?.kind === 'review'
    ? reviewOutcome(engine, group)
    : taskOutcome(task, engine.groups.dismissals());
}

async function pickSource(all: Engine[]): Promise<Source | undefined> {
  const sources = all.flatMap((engine) => [
    ...engine.groups
      .list()
      .flatMap((group) =>
        group.kind === 'review' ? { engine, at: group.createdAt, outcome: reviewOutcome(engine, group) } : [],
      ),
    ...engine.tasks
      .list()
      .filter((task) => task.origin !== 'review' && endingOf(task)?.report?.findings.length)
      .map((task) => ({ engine, at: task.createdAt, outcome: outcomeFor(engine, task) })),
  ]);
  if (sources.length === 0) {
    throw new DeputyError(
      'invalid-request',
      'There are no findings yet. Run "Deputy: Review Changes" first.',
    );
  }
  const items = sources
    .sort((a, b) => b.at - a.at)
    .map((source) => ({ ...source, label: source.outcome.title, description: source.outcome.summary }));
  return items.length === 1
    ? items[0]
    : vscode.window.showQuickPick(items, { placeHolder: 'Which findings?' });
}

async function sourceOf(engines: Engines, id: unknown): Promise<Source | undefined> {
  if (typeof id !== 'string') return pickSource(await engines.all());
  const engine = await holderOfFindings(engines, id);
  return { engine, outcome: await outcomeNamed(engine, id) };
}

export async function exportFindings(engines: Engines, id: unknown): Promise<void> {
  const source = await sourceOf(engines, id);
  if (!source) return;
  const content = findingsMarkdown(source.outcome);
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ language: 'markdown', content }),
  );
}

export async function showFindings(engines: Engines, comments: FindingComments, id: unknown): Promise<void> {
  const source = await sourceOf(engines, id);
  if (!source) return;
  const { engine, outcome } = source;
  comments.clear();
  const [first] = await comments.add(engine, outcome);
  if (!first)
    throw new DeputyError('invalid-request', `No open finding has a place in your code. ${outcome.summary}`);
  const selection = new vscode.Range(first.line - 1, 0, first.line - 1, 0);
  await vscode.window.showTextDocument(uriOf(engine, first.path), { selection });
}

export async function fixFinding(comments: FindingComments, thread: vscode.CommentThread): Promise<void> {
  const shown = comments.at(thread);
  if (!shown || !(await readyToDelegate(shown.engine))) return;
  const { engine, finding } = shown;
  const task = await fixFindings(engine, [finding]).catch(async (error: unknown) => {
    // Fixing a second finding in one file is the usual way to get here.
    if (!(error instanceof DeputyError) || error.code !== 'scope-overlap') throw error;
    const agreed = await vscode.window.showWarningMessage(plain(error.message), 'Run After It');
    return agreed && fixFindings(engine, [finding], { after: error.details.tasks });
  });
  if (!task) return;
  comments.dismiss(thread);
  await vscode.commands.executeCommand('deputy.showTask', task.id);
}

export async function dismissFinding(comments: FindingComments, thread: vscode.CommentThread): Promise<void> {
  const shown = comments.at(thread);
  if (shown) await dismissFindings(shown.engine, shown.source, [shown.finding.id]);
  comments.dismiss(thread);
}

/** The picker shows what each review's challenge would cost, so it is shown even for one. */
export async function challengeFindings(engines: Engines, id: unknown): Promise<void> {
  const reviews = (await engines.all()).flatMap((engine) =>
    engine.groups.list().flatMap((group) => (group.kind === 'review' ? { engine, group } : [])),
  );
  const named = reviews.filter(({ group }) => typeof id !== 'string' || group.id === id);
  const costed = await Promise.all(
    named
      .sort((a, b) => b.group.createdAt - a.group.createdAt)
      .map(async (each) => ({
        ...each,
        label: each.group.title,
        detail: await challengeCost(each.engine, each.group),
      })),
  );
  const items = costed.filter(({ detail }) => detail);
  if (items.length === 0)
    throw new DeputyError('invalid-request', 'No review has an error or a warning left to challenge.');
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: 'Challenge the findings of which review?',
  });
  if (!picked || !(await readyToDelegate(picked.engine))) return;
  await challengeReview(picked.engine, picked.group.id);
  await vscode.commands.executeCommand('deputy.showTask', { group: picked.group.id });
}
