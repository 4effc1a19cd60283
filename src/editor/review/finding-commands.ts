import * as vscode from 'vscode';
import { DeputyError } from '../../contract/errors';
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
  return group?.kind === 'review' ? reviewOutcome(engine, group) : taskOutcome(task);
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
      .map((task) => ({ engine, at: task.createdAt, outcome: taskOutcome(task) })),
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
  const all = await engines.all();
  if (typeof id !== 'string') return pickSource(all);
  const engine = all.find((each) => each.groups.find(id)) ?? (await engines.forTask(id));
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
    return agreed && fixFindings(engine, [finding], error.details.tasks);
  });
  if (!task) return;
  comments.dismiss(thread);
  await vscode.commands.executeCommand('deputy.showTask', task.id);
}
