import * as vscode from 'vscode';
import type { Subscription } from '../../contract/events';
import { count } from '../../contract/wording';
import type { Tally } from '../../panel/board';
import type { Boards } from '../../panel/boards';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { withEachEngine } from '../each-engine';
import { log } from '../log';
import { notify, running } from '../ui';
import type { PanelView } from './view';

function inWords(tally: Tally): string {
  const parts = [
    [tally['needs-you'], tally['needs-you'] === 1 ? 'needs you' : 'need you'],
    [tally.running, 'running'],
    [tally.ready, 'ready to merge'],
  ] as const;
  return parts.flatMap(([amount, state]) => (amount > 0 ? `${amount} ${state}` : [])).join(', ');
}

function showTally(item: vscode.StatusBarItem, panel: PanelView, tally: Tally): void {
  const words = inWords(tally);
  const icon = tally['needs-you'] > 0 ? 'bell-dot' : tally.running > 0 ? 'loading~spin' : 'git-merge';
  panel.setBadge({ value: tally['needs-you'] + tally.ready, tooltip: words });
  item.text = `$(${icon}) Deputy: ${words}`;
  item.backgroundColor =
    tally['needs-you'] > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  if (words) item.show();
  else item.hide();
}

function relayNotices(engine: Engine): Subscription {
  return engine.onDidNotify(({ level, text, task }) => {
    log()[level === 'info' ? 'info' : 'warn'](text);
    notify(level, text, task ? { Show: running('deputy.showTask', task) } : {});
  });
}

function logProgress(engine: Engine): Subscription {
  const logged = new Map<string, string>();
  return engine.onDidChange((change) => {
    const task = change.kind === 'task' && engine.tasks.find(change.id);
    if (!task) return;
    const state = task.disposition === 'open' ? task.progress.status : task.disposition;
    if (logged.get(task.id) !== state) log().info(`${task.name} (${task.agent}): ${state}`);
    logged.set(task.id, state);
  });
}

/** The badge, the status bar, the log and the few notifications. None repeats what an open panel shows. */
export function drawAttention(engines: Engines, boards: Boards, panel: PanelView): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('deputy.status', vscode.StatusBarAlignment.Left);
  item.name = 'Deputy';
  item.tooltip = 'Show the Deputy panel';
  item.command = 'deputy.showTask';
  let before = boards.tally();

  const update = (): void => {
    const now = boards.tally();
    if (inWords(now) === inWords(before)) return;
    showTally(item, panel, now);
    const show = { Show: running('deputy.showTask') };
    if (!panel.visible && before.running > 0) {
      if (before['needs-you'] === 0 && now['needs-you'] > 0) {
        notify('info', `Deputy is waiting for you on ${count(now['needs-you'], 'task')}.`, show);
      } else if (now.running + now['needs-you'] === 0) {
        notify('info', `Deputy has finished${now.ready > 0 ? `: ${inWords(now)}` : ''}.`, show);
      }
    }
    before = now;
  };
  return vscode.Disposable.from(
    item,
    boards.onDidChange(update),
    withEachEngine(engines, relayNotices),
    withEachEngine(engines, logProgress),
  );
}
