import * as vscode from 'vscode';
import { classifyWork } from '../../agents/routing/intent';
import { DeputyError } from '../../contract/errors';
import type { PlanGroup } from '../../contract/group';
import { count } from '../../contract/wording';
import { validatePlan } from '../../planning/gate';
import { approvePlan, draftPlan } from '../../planning/plans';
import { superviseWork } from '../../planning/supervise';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { signalOf } from '../chat/signal';
import { withEachEngine } from '../each-engine';
import { command, pickEngine, plain, readyToDelegate } from '../ui';

function draftWithProgress(engine: Engine, objective: string): Thenable<PlanGroup | undefined> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: 'Deputy is planning…', cancellable: true },
    (_progress, token) =>
      draftPlan(engine, objective, { signal: signalOf(token) }).catch((error: unknown) => {
        if (!token.isCancellationRequested) throw error;
        return undefined;
      }),
  );
}

/** Gives the plan's id. */
async function planAndDelegate(engines: Engines, given: unknown): Promise<string | undefined> {
  const engine = await pickEngine(engines);
  if (!engine) return undefined;
  const objective =
    typeof given === 'string'
      ? given
      : await vscode.window.showInputBox({
          title: 'Plan and Delegate',
          prompt:
            'What is the objective? Research starts at once. Anything else waits for you to approve its plan.',
          placeHolder: 'Find out why checkout is slow, and fix it',
          ignoreFocusOut: true,
        });
  if (!objective?.trim() || !(await readyToDelegate(engine))) return undefined;
  const plan = await draftWithProgress(engine, objective);
  if (!plan) return undefined;
  if (classifyWork(objective) === 'research') await approvePlan(engine, plan.id);
  await vscode.commands.executeCommand('deputy.showTask', { group: plan.id });
  return plan.id;
}

async function validateOpenPlan(engines: Engines): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor)
    throw new DeputyError('invalid-request', 'Open a JSON plan, or select one, and run this again.');
  const { document, selection } = editor;
  const text = document.getText(selection.isEmpty ? undefined : selection);
  const engine = await pickEngine(engines, document.uri);
  if (!engine) return;
  const { steps, problems } = await validatePlan(engine, text);
  const corrections = steps.flatMap((step) => step.corrections);
  if (problems.length + corrections.length === 0) {
    void vscode.window.showInformationMessage(
      `The plan is valid: ${count(steps.length, 'step')}, no corrections.`,
    );
    return;
  }
  const content = `${JSON.stringify({ problems, steps }, undefined, 2)}\n`;
  const corrected = await vscode.workspace.openTextDocument({ language: 'json', content });
  await vscode.window.showTextDocument(corrected, vscode.ViewColumn.Beside);
  if (problems.length > 0)
    void vscode.window.showErrorMessage(plain(`The plan cannot run. ${problems.join(' ')}`));
  else
    void vscode.window.showWarningMessage(
      `The plan can run with ${count(corrections.length, 'correction')}.`,
    );
}

/** Types the command and leaves Enter to the user. */
async function offerStep(engines: Engines, planId: string, stepId: string): Promise<void> {
  const engine = (await engines.all()).find((each) => each.groups.find(planId));
  const plan = engine?.groups.find(planId);
  const step = plan?.kind === 'plan' ? plan.steps.find((each) => each.id === stepId) : undefined;
  if (!engine || step?.route !== 'terminal') {
    throw new DeputyError('invalid-request', `The plan has no terminal step "${stepId}".`);
  }
  const text = step.prompt.trim();
  // A terminal takes a line break or another control character as a key, which would run the command.
  if (/[\p{Cc}\p{Cf}]/u.test(text)) {
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ language: 'shellscript', content: text }),
    );
    return;
  }
  const terminal = vscode.window.createTerminal({ name: 'Deputy plan', cwd: engine.folder });
  terminal.show();
  terminal.sendText(text, false);
}

export function registerPlans(engines: Engines, log: (message: string) => void): vscode.Disposable {
  return vscode.Disposable.from(
    withEachEngine(engines, (engine) => superviseWork(engine, log)),
    command('deputy.plan', (objective: unknown) => planAndDelegate(engines, objective)),
    command('deputy.validatePlan', () => validateOpenPlan(engines)),
    command('deputy.offerStep', (plan: string, step: string) => offerStep(engines, plan, step)),
  );
}
