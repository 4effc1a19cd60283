import * as vscode from 'vscode';
import { label } from '../../contract/wording';
import { investigate } from '../../review/investigate';
import type { Lead } from '../../review/investigate';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { editorFor, pathIfWithin, pathOf, saveAsNoted, savingNote, urisAmong } from '../resources';
import { pickEngine, plain, readyToDelegate } from '../ui';
import type { FailedCommands } from './failed-commands';

const ABOUT_A_SELECTION = 'Explain what this code does, and whether anything in it is wrong.';

/** Gives the task's id. */
async function begin(engine: Engine, lead: Lead): Promise<string | undefined> {
  if (!(await readyToDelegate(engine))) return undefined;
  const { id } = await investigate(engine, lead);
  await vscode.commands.executeCommand('deputy.showTask', id);
  return id;
}

async function ask(
  engine: Engine,
  prompt: string,
  options: vscode.InputBoxOptions,
): Promise<string | undefined> {
  const answer = await vscode.window.showInputBox({
    title: 'Investigate',
    prompt: plain(prompt + savingNote(engine)),
    ignoreFocusOut: true,
    ...options,
  });
  if (answer !== undefined) await saveAsNoted(engine);
  return answer?.trim();
}

const required = (value: string): string | undefined =>
  value.trim() ? undefined : 'Type something, or press Escape.';

function isProblem({ severity }: vscode.Diagnostic): boolean {
  return severity <= vscode.DiagnosticSeverity.Warning;
}

function diagnosticLead(path: string, document: vscode.TextDocument, problem: vscode.Diagnostic): Lead {
  const { range, source, message } = problem;
  const text = document.getText(new vscode.Range(range.start.line, 0, range.end.line + 1, 0));
  return {
    kind: 'diagnostic',
    path,
    line: range.start.line + 1,
    text,
    message: source ? `${source}: ${message}` : message,
  };
}

/** What a bare Enter investigates: the problem under the cursor, else the command that last failed. */
function suggestion(
  engine: Engine,
  editor: vscode.TextEditor | undefined,
  failed: FailedCommands,
): Lead | undefined {
  const path = editor && pathIfWithin(engine, editor.document.uri);
  if (!editor || !path) return failed.last;
  const { line } = editor.selection.active;
  const problem = vscode.languages
    .getDiagnostics(editor.document.uri)
    .find((each) => isProblem(each) && each.range.start.line <= line && line <= each.range.end.line);
  return problem ? diagnosticLead(path, editor.document, problem) : failed.last;
}

async function askForLead(
  engine: Engine,
  uris: vscode.Uri[],
  failed: FailedCommands,
): Promise<Lead | undefined> {
  const editor = editorFor(uris);
  const path = editor && pathIfWithin(engine, editor.document.uri);
  if (editor && path && !editor.selection.isEmpty) {
    const selected = {
      path,
      line: editor.selection.start.line + 1,
      text: editor.document.getText(editor.selection),
    };
    const question = await ask(engine, `Ask about the selection in ${path}.`, {
      placeHolder: ABOUT_A_SELECTION,
    });
    return question === undefined
      ? undefined
      : { kind: 'selection', question: question || ABOUT_A_SELECTION, ...selected };
  }

  const paths = uris.map((uri) => pathOf(engine, uri)).filter(Boolean);
  const suggested = editor || uris.length === 0 ? suggestion(engine, editor, failed) : undefined;
  const subject =
    suggested && ('command' in suggested ? suggested.command : 'message' in suggested && suggested.message);
  const about = paths.length > 0 ? ` about ${label(paths.join(', '))}` : '';
  const otherwise = subject ? `, or leave it empty to investigate "${label(subject)}"` : '';
  const question = await ask(engine, `Ask a question${about}${otherwise}.`, {
    placeHolder: 'Why is the total rounded twice?',
    validateInput: suggested ? undefined : required,
  });
  if (!question) return question === undefined ? undefined : suggested;
  return {
    kind: 'question',
    question: paths.length > 0 ? `${question}\n\nStart from: ${paths.join(', ')}` : question,
  };
}

export async function investigateAnything(
  engines: Engines,
  failed: FailedCommands,
  args: unknown[],
): Promise<string | undefined> {
  const uris = urisAmong(args);
  const engine = await pickEngine(engines, uris[0]);
  const lead = engine && (await askForLead(engine, uris, failed));
  return lead && begin(engine, lead);
}

export async function investigateCommand(
  engines: Engines,
  failed: FailedCommands,
): Promise<string | undefined> {
  const engine = await pickEngine(engines);
  if (!engine) return undefined;
  const { last } = failed;
  const options = { value: last?.command, placeHolder: 'npm test', validateInput: required };
  const command = await ask(engine, 'Which command fails?', options);
  if (!command) return undefined;
  return begin(engine, command === last?.command ? last : { kind: 'command', command });
}

export async function investigateProblem(
  engines: Engines,
  uri: vscode.Uri,
  problem: vscode.Diagnostic,
): Promise<string | undefined> {
  const engine = await pickEngine(engines, uri);
  if (!engine) return undefined;
  return begin(
    engine,
    diagnosticLead(pathOf(engine, uri), await vscode.workspace.openTextDocument(uri), problem),
  );
}

/** A quick fix for each error or warning, in the editor and in the Problems view. */
export const problemActions: vscode.CodeActionProvider = {
  provideCodeActions: ({ uri }, _range, { diagnostics }) => {
    const problems = vscode.workspace.getWorkspaceFolder(uri) ? diagnostics.filter(isProblem) : [];
    return problems.map((problem) => {
      const title = `Investigate with Deputy${problems.length > 1 ? `: ${label(problem.message)}` : ''}`;
      const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
      action.diagnostics = [problem];
      action.command = { title, command: 'deputy.investigateProblem', arguments: [uri, problem] };
      return action;
    });
  },
};
