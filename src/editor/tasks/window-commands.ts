import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { lastToMerge } from '../../api/calls';
import type { Models } from '../../models/model';
import type { Engine } from '../../tasks/engine';
import { Runners } from '../../workers/acp/runners';
import { log } from '../log';
import { urisAmong } from '../resources';
import { saveUserSetting } from '../settings';
import { command, notify, pickEngine, pickModel, plain, readyToDelegate } from '../ui';
import type { Palette } from './palette';
import { setChecks } from './set-checks';

async function messagePeer(palette: Palette, engine: Engine): Promise<void> {
  const title = 'Message an Agent';
  const agents = (await engine.catalog.current()).agents.filter(({ broken }) => !broken);
  const chosen = await vscode.window.showQuickPick(
    agents.map(({ id, description }) => ({ id, label: plain(id), detail: plain(description) })),
    { title, placeHolder: 'It only reads, and remembers what you have said to it', matchOnDetail: true },
  );
  if (!chosen) return;
  const text = await vscode.window.showInputBox({
    title,
    prompt: `To ${chosen.label}`,
    ignoreFocusOut: true,
  });
  if (!text?.trim() || !(await readyToDelegate(engine))) return;
  await palette.act(engine, { kind: 'messagePeer', id: chosen.id, text });
}

async function openAuditLog(engine: Engine): Promise<void> {
  const path = await engine.audit.path();
  if (existsSync(path)) await vscode.window.showTextDocument(vscode.Uri.file(path));
  else notify('info', 'The audit log is empty: no delegation has finished yet.');
}

async function forgetApprovals(engine: Engine): Promise<void> {
  await engine.approvals.forget();
  notify('info', 'Deputy will ask again about what you had always allowed in this repository.');
}

/** Commands that are about no one task. */
export function registerWindowCommands(palette: Palette, models: Models): vscode.Disposable {
  const { engines } = palette;
  const inFolder = (id: string, run: (engine: Engine) => Promise<void>): vscode.Disposable =>
    command(id, async (...args: unknown[]) => {
      const engine = await pickEngine(engines, urisAmong(args)[0]);
      if (engine) await run(engine);
    });
  return vscode.Disposable.from(
    inFolder('deputy.messagePeer', (engine) => messagePeer(palette, engine)),
    inFolder('deputy.setChecks', setChecks),
    inFolder('deputy.openAuditLog', openAuditLog),
    inFolder('deputy.forgetApprovals', forgetApprovals),
    inFolder('deputy.cleanUp', (engine) => palette.act(engine, { kind: 'cleanUp' })),
    command('deputy.undoMerge', async () => palette.act(await lastToMerge(engines), { kind: 'undoMerge' })),
    command(
      'deputy.stopAll',
      async () => void (await Promise.all(engines.opened().map((each) => each.runs.stopAll()))),
    ),
    command('deputy.showLog', () => log().show()),
    command('deputy.changeModel', async () => {
      // No folder need be open.
      const choices = engines.opened()[0]?.models ?? new Runners(() => ({ runners: [] })).beside(models);
      const id = await pickModel({ models: choices }, 'The model for new tasks');
      if (id) await saveUserSetting('model', id);
    }),
  );
}
