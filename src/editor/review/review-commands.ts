import * as vscode from 'vscode';
import { DeputyError, messageOf } from '../../contract/errors';
import { listBranches } from '../../review/branches';
import type { ChangesTarget } from '../../review/comparison';
import { describeCost, prepareReview, startReview, whyEmpty } from '../../review/review';
import type { PreparedReview, ReviewTarget } from '../../review/review';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { editorFor, pathOf, saveAsNoted, savingNote, urisAmong } from '../resources';
import { pickEngine, plain, readyToDelegate } from '../ui';

type Choice = vscode.QuickPickItem & { target?: ChangesTarget };

/** Prepares it anew, since files may have been saved and a model picked. */
async function begin(engine: Engine, target: ReviewTarget): Promise<string | undefined> {
  if (!(await readyToDelegate(engine))) return undefined;
  const { id } = await startReview(engine, await prepareReview(engine, target));
  await vscode.commands.executeCommand('deputy.showTask', { group: id });
  return id;
}

async function choiceFor(engine: Engine, label: string, target: ChangesTarget): Promise<Choice> {
  let prepared: PreparedReview;
  try {
    prepared = await prepareReview(engine, target);
  } catch (error) {
    // One kind may be impossible, as a branch is before the first commit, while the others are not.
    if (!(error instanceof DeputyError) || error.code === 'no-model') throw error;
    return { label, target, detail: messageOf(error) };
  }
  const detail = prepared.parts.length > 0 ? describeCost(prepared) : whyEmpty(prepared);
  return { label, target, detail, description: prepared.baseBranch && prepared.subject };
}

async function choicesFor(engine: Engine, base?: string): Promise<Choice[]> {
  const [uncommitted, staged, branch] = await Promise.all([
    choiceFor(engine, '$(diff) Uncommitted changes', { kind: 'uncommitted' }),
    choiceFor(engine, '$(add) Staged changes', { kind: 'staged' }),
    choiceFor(engine, '$(git-branch) Branch', { kind: 'branch', base }),
  ]);
  return [
    ...(base ? [branch, uncommitted, staged] : [uncommitted, staged, branch]),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    { label: '$(git-compare) Change the base branch…' },
  ];
}

async function pickChanges(engine: Engine, base?: string): Promise<ChangesTarget | undefined> {
  const choices = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Deputy: reading the changes' },
    () => choicesFor(engine, base),
  );
  const choice = await vscode.window.showQuickPick(choices, {
    title: 'Review Changes',
    placeHolder: `Which changes?${savingNote(engine)}`,
  });
  if (!choice || choice.target) return choice?.target;
  const { names } = await listBranches(engine.repository);
  const picked = await vscode.window.showQuickPick(names, {
    title: 'Review Changes',
    placeHolder: 'The base branch',
  });
  return picked === undefined ? undefined : pickChanges(engine, picked);
}

/** Gives the review's id. */
export async function reviewChanges(engines: Engines, args: unknown[]): Promise<string | undefined> {
  const engine = await pickEngine(engines, urisAmong(args)[0]);
  const target = engine && (await pickChanges(engine));
  if (!engine || !target) return undefined;
  await saveAsNoted(engine);
  return begin(engine, target);
}

function targetOf(engine: Engine, uris: vscode.Uri[], selection?: vscode.Selection): ReviewTarget {
  const paths = uris.map((uri) => pathOf(engine, uri));
  if (!selection || selection.isEmpty) return { kind: 'files', paths };
  const { start, end } = selection;
  // Selecting whole lines leaves the cursor at the start of the next one.
  const last = end.character === 0 ? end.line : end.line + 1;
  return { kind: 'selection', path: paths[0] ?? '', first: start.line + 1, last };
}

export async function reviewFile(engines: Engines, args: unknown[]): Promise<string | undefined> {
  const chosen = urisAmong(args);
  const editor = editorFor(chosen);
  const uris = editor ? [editor.document.uri] : chosen;
  if (uris.length === 0) {
    throw new DeputyError('invalid-request', 'Open a file to review, or choose one in the Explorer.');
  }
  const engine = await pickEngine(engines, uris[0]);
  if (!engine) return undefined;
  const target = targetOf(engine, uris, editor?.selection);
  const prepared = await prepareReview(engine, target);
  if (prepared.parts.length > 1) {
    const detail = `${describeCost(prepared)}.${savingNote(engine)}`;
    const question = plain(`Review ${prepared.subject}?`);
    if (!(await vscode.window.showInformationMessage(question, { modal: true, detail }, 'Review')))
      return undefined;
    await saveAsNoted(engine);
  }
  return begin(engine, target);
}
