import * as vscode from 'vscode';
import { DeputyError, messageOf } from '../../contract/errors';
import type { ReviewRequest } from '../../contract/review';
import { listBranches } from '../../review/material/branches';
import { describeCost, prepareReview, whyEmpty } from '../../review/prepare';
import type { PreparedReview } from '../../review/prepare';
import { startReview } from '../../review/review';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { editorFor, pathOf, saveAsNoted, savingNote, urisAmong } from '../resources';
import { pickEngine, plain, readyToDelegate } from '../ui';

type Choice = vscode.QuickPickItem & { request?: ReviewRequest };
type Wishes = Pick<ReviewRequest, 'base' | 'challenge'>;

const TITLE = 'Review Changes';
const OTHER_REF = { label: '$(git-pull-request) Another branch, commit or range…' };
const OTHER_BASE = { label: '$(git-compare) Change the base branch…' };
const CHALLENGE = {
  label: '$(law) Also challenge the findings…',
  detail: 'A second agent tries to reproduce or refute each error and warning. Shows the cost first.',
};
const NO_CHALLENGE = { label: '$(circle-slash) Do not challenge the findings…' };

/** Prepares it anew, since files may have been saved and a model picked. */
async function begin(engine: Engine, request: ReviewRequest): Promise<string | undefined> {
  if (!(await readyToDelegate(engine))) return undefined;
  const { id } = await startReview(engine, await prepareReview(engine, request));
  await vscode.commands.executeCommand('deputy.showTask', { group: id });
  return id;
}

async function choiceFor(engine: Engine, label: string, request: ReviewRequest): Promise<Choice> {
  let prepared: PreparedReview;
  try {
    prepared = await prepareReview(engine, request);
  } catch (error) {
    // One kind may be impossible, as a branch is before the first commit, while the others are not.
    if (!(error instanceof DeputyError) || error.code === 'no-model') throw error;
    return { label, request, detail: messageOf(error) };
  }
  const detail =
    prepared.parts.length + prepared.carried.files.length > 0 ? describeCost(prepared) : whyEmpty(prepared);
  return { label, request, detail, description: prepared.baseBranch && prepared.subject };
}

async function choicesFor(engine: Engine, { base, challenge }: Wishes): Promise<Choice[]> {
  const [uncommitted, staged, branch] = await Promise.all([
    choiceFor(engine, '$(diff) Uncommitted changes', { target: 'uncommitted', challenge }),
    choiceFor(engine, '$(add) Staged changes', { target: 'staged', challenge }),
    choiceFor(engine, '$(git-branch) Branch', { target: 'branch', base, challenge }),
  ]);
  return [
    ...(base ? [branch, uncommitted, staged] : [uncommitted, staged, branch]),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    OTHER_REF,
    OTHER_BASE,
    challenge ? NO_CHALLENGE : CHALLENGE,
  ];
}

async function askForRef(engine: Engine, wishes: Wishes): Promise<ReviewRequest | undefined> {
  const ref = await vscode.window.showInputBox({
    title: TITLE,
    prompt: 'Which branch, commit or range? It is not checked out.',
    placeHolder: 'origin/feature, a1b2c3d or v1.0..v1.1',
  });
  if (!ref?.trim()) return undefined;
  const request = { target: { ref }, ...wishes };
  return (await acceptsCost(await prepareReview(engine, request))) ? request : undefined;
}

async function pickChanges(engine: Engine, wishes: Wishes = {}): Promise<ReviewRequest | undefined> {
  const choices = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Deputy: reading the changes' },
    () => choicesFor(engine, wishes),
  );
  const choice = await vscode.window.showQuickPick(choices, {
    title: wishes.challenge ? `${TITLE}, and Challenge the Findings` : TITLE,
    placeHolder: `Which changes?${savingNote(engine)}`,
  });
  if (choice === OTHER_REF) return askForRef(engine, wishes);
  if (choice === CHALLENGE || choice === NO_CHALLENGE)
    return pickChanges(engine, { ...wishes, challenge: choice === CHALLENGE });
  if (choice !== OTHER_BASE) return choice?.request;
  const { names } = await listBranches(engine.repository);
  const picked = await vscode.window.showQuickPick(names, { title: TITLE, placeHolder: 'The base branch' });
  return picked === undefined ? undefined : pickChanges(engine, { ...wishes, base: picked });
}

/** Asks only if the review needs several children. */
async function acceptsCost(prepared: PreparedReview, note = ''): Promise<boolean> {
  if (prepared.parts.length <= 1 && !prepared.request.challenge) return true;
  const detail = `${describeCost(prepared)}.${note}`;
  const question = plain(`Review ${prepared.subject}?`);
  return Boolean(await vscode.window.showInformationMessage(question, { modal: true, detail }, 'Review'));
}

/** Gives the review's id. */
export async function reviewChanges(engines: Engines, args: unknown[]): Promise<string | undefined> {
  const engine = await pickEngine(engines, urisAmong(args)[0]);
  const request = engine && (await pickChanges(engine));
  if (!engine || !request) return undefined;
  await saveAsNoted(engine);
  return begin(engine, request);
}

function targetOf(engine: Engine, uris: vscode.Uri[], selection?: vscode.Selection): ReviewRequest['target'] {
  const paths = uris.map((uri) => pathOf(engine, uri));
  if (!selection || selection.isEmpty) return { paths };
  const { start, end } = selection;
  // Selecting whole lines leaves the cursor at the start of the next one.
  const last = end.character === 0 ? end.line : end.line + 1;
  return { paths, lines: { first: start.line + 1, last } };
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
  const request = { target: targetOf(engine, uris, editor?.selection) };
  const prepared = await prepareReview(engine, request);
  if (!(await acceptsCost(prepared, savingNote(engine)))) return undefined;
  if (prepared.parts.length > 1) await saveAsNoted(engine);
  return begin(engine, request);
}
