import * as vscode from 'vscode';
import type { CommandStep } from '../../contract/settings';
import type { Engine } from '../../tasks/engine';
import { saveFolderSetting } from '../settings';
import { Steps } from '../steps';
import { notify, plain } from '../ui';

type Item = vscode.QuickPickItem & { checks?: CommandStep[] };

const IN_SETTINGS: Item = {
  label: '$(gear) Edit in the settings',
  detail: 'Remove a check, or give it a folder, a time limit or the files that it is for.',
};

/** A step with nothing but its command is written as that. */
export const asTyped = (steps: CommandStep[]): (string | CommandStep)[] =>
  steps.map((step) => (step.cwd || step.when || step.timeoutSeconds ? step : step.command));

function itemsFor(typed: string, present: CommandStep[], proposed: CommandStep[]): Item[] {
  const adding = (typed ? [{ command: typed }] : proposed)
    .filter(({ command, cwd }) => !present.some((each) => each.command === command && each.cwd === cwd))
    .map((step) => ({
      label: `$(add) ${plain(step.command)}`,
      description: step.cwd && plain(`in ${step.cwd}`),
      detail:
        present.length > 0
          ? plain(`Runs after ${present.map(({ command }) => command).join(', ')}`)
          : undefined,
      checks: [...present, step],
    }));
  return [...adding, IN_SETTINGS].map((item) => ({ ...item, alwaysShow: true }));
}

/** "Set Checks": adds a typed or a proposed command to the folder's checks. */
export async function setChecks(engine: Engine): Promise<void> {
  const present = engine.settings().verify.commands;
  const proposed = (await engine.gate.proposals()).checks;
  const chosen = await Steps.run('Set Checks', (steps) => {
    const picker = vscode.window.createQuickPick<Item>();
    let listedFor = '';
    const list = (): void =>
      void (picker.items = itemsFor((listedFor = picker.value.trim()), present, proposed));
    picker.placeholder = 'Type a command that a change must pass, such as make test';
    picker.onDidChangeValue(list);
    list();
    return steps.show(picker, undefined, async () => {
      // Enter can outrun the list. What was typed counts then.
      const [item] = picker.selectedItems;
      return item && picker.items.includes(item) ? item : itemsFor(listedFor, present, proposed)[0];
    });
  });
  if (!chosen) return;
  if (!chosen.checks) {
    await vscode.commands.executeCommand('workbench.action.openWorkspaceSettings', {
      query: 'deputy.verify.commands',
    });
    return;
  }
  // Typing one command does not approve others that came with the repository.
  if (present.length === 0 || !engine.settings().fromWorkspace.checks) {
    await engine.approvals.rememberSteps('checks', chosen.checks);
  }
  await saveFolderSetting(engine.folder, 'verify.commands', asTyped(chosen.checks));
  notify('info', `A change must now pass ${chosen.checks.map(({ command }) => command).join(', ')}.`);
}
