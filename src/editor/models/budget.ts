import * as vscode from 'vscode';
import { count } from '../../contract/wording';
import { chooseModel } from '../../models/choose-model';
import type { Model } from '../../models/model';
import type { Engine } from '../../tasks/engine';
import { saveUserSetting, userSetting } from '../settings';

const BUDGETS = [50, 200];
const AN_EDIT = { description: 'An edit', prompt: 'Make a change.', scope: ['**'] };

let asking: Promise<boolean> | undefined;

/**
 * Before the first task on a model that is billed by request, says what a task can cost. Any answer is
 * saved, "no limit" too, so it is asked once. False if the user backs out.
 */
export async function settleBudget(engine: Engine, requested?: string): Promise<boolean> {
  if (userSetting('requestBudget') !== undefined) return true;
  const candidates = await modelsInPlay(engine, requested);
  const { name = '', billedByRequest } = candidates.find((model) => model.billedByRequest) ?? {};
  if (!billedByRequest) return true;
  return (asking ??= ask(engine, name, billedByRequest).finally(() => (asking = undefined)));
}

/** Which agent takes the work is not known yet, so the planner's and every agent's own model count too. */
async function modelsInPlay(engine: Engine, requested?: string): Promise<Model[]> {
  const { model: configured, planner } = engine.settings();
  const { agents } = await engine.catalog.current();
  const wishes = requested ? [] : [[planner.model], ...agents.map(({ models }) => models)];
  const available = await engine.models.list();
  const listed = { list: async () => available };
  const chosen = await Promise.allSettled(
    [[], ...wishes].map((preferred) => chooseModel(listed, { requested, preferred, configured })),
  );
  // Starting the task reports a missing model.
  return chosen.flatMap((each) => (each.status === 'fulfilled' ? each.value.model : []));
}

async function ask(engine: Engine, model: string, weight: number): Promise<boolean> {
  const most = await engine.estimates.mostRequests([AN_EDIT]);
  const billed = (requests: number): string => count(Math.ceil(requests * weight), 'premium request');
  const items = [
    ...BUDGETS.map((budget) => ({
      budget,
      label: `Pause after every ${budget} requests`,
      detail: `Up to ${billed(budget)}. The panel then asks whether to go on.`,
    })),
    { budget: 0, label: 'No limit', detail: 'deputy.requestBudget sets one later.' },
  ];
  const chosen = await vscode.window.showQuickPick(items, {
    title: `Each request to ${model} can be billed`,
    placeHolder: `A task makes one a round. With retries, it can cost up to ${billed(most)}.`,
    ignoreFocusOut: true,
  });
  if (chosen) await saveUserSetting('requestBudget', chosen.budget);
  return chosen !== undefined;
}
