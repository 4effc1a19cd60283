import * as vscode from 'vscode';
import { count } from '../../contract/wording';
import { inWindow } from '../../panel/offers';
import type { Action } from '../../panel/protocol/actions';
import type { Note } from '../../panel/protocol/overview';
import { NO_CHECKS, obstacleFor, setupOf } from '../../panel/setup';
import type { Engine } from '../../tasks/engine';
import { log } from '../log';
import { pickEngine, plain } from '../ui';
import type { Palette } from './palette';

interface Line {
  fine: boolean;
  text: string;
  detail?: string;
  action?: Action;
  command?: string;
}

function fromNote({ text, detail, items = [], offers }: Note): Line {
  const advice = offers?.[0] && `Select for "${offers[0].label}".`;
  return {
    fine: false,
    text,
    detail: [detail, items.join(', '), advice].filter(Boolean).join(' '),
    action: offers?.[0]?.action,
  };
}

async function linesFor(engine: Engine): Promise<Line[]> {
  const [{ model, models, sandbox, notes }, registry, git] = await Promise.all([
    setupOf(engine),
    engine.catalog.current(),
    engine.repository.git(['--version']),
  ]);
  const { verify, approvals } = engine.settings();
  const modelNote = notes.find(({ text }) => text !== NO_CHECKS);
  const checksNote = notes.find(({ text }) => text === NO_CHECKS);
  const problems = registry.problems.filter(({ severity }) => severity !== 'info').length;
  const modelName = models.find(({ id }) => id === model)?.name ?? model ?? 'you choose at the first task';
  const sandboxing = `Sandbox: ${sandbox.active ? 'in force' : 'not in force'}`;
  const asking = { ask: 'need your approval', run: 'run unasked', decline: 'are declined' }[approvals];
  return [
    { fine: true, text: `Repository: ${engine.repository.root}`, detail: git.stdout.trim() },
    modelNote
      ? fromNote(modelNote)
      : { fine: true, text: `Model: ${modelName}`, action: inWindow('changeModel') },
    checksNote
      ? fromNote(checksNote)
      : {
          fine: true,
          text: `Checks: ${verify.commands.map(({ command }) => command).join(', ') || 'none are needed'}`,
          action: inWindow('checkSettings'),
        },
    {
      fine: sandbox.active,
      text: sandboxing,
      detail: `${sandbox.reason ?? ''} Agents' commands ${asking}.`.trim(),
      action: inWindow('sandboxSettings'),
    },
    {
      fine: problems === 0,
      text: `Agents: ${registry.agents.length}${problems > 0 ? `, with ${count(problems, 'problem')}` : ''}`,
      command: problems > 0 ? 'workbench.actions.view.problems' : 'deputy.agentList.focus',
    },
  ];
}

/** Lists what Deputy needs. Choosing a line leads to where it is set. */
export async function checkSetup(palette: Palette): Promise<void> {
  const { engines, desk } = palette;
  let engine: Engine | undefined;
  let lines: Line[];
  try {
    engine = await pickEngine(engines);
    if (!engine) return;
    lines = await linesFor(engine);
  } catch (error) {
    lines = [fromNote(obstacleFor(error, { trusted: desk.trusted(), folders: engines.folders().length }))];
  }
  for (const { text, detail } of lines) log().info([text, detail].filter(Boolean).join('. '));
  const open = lines.filter(({ fine }) => !fine).length;
  const chosen = await vscode.window.showQuickPick(
    lines.map((line) => ({
      line,
      label: `$(${line.fine ? 'pass' : 'warning'}) ${plain(line.text)}`,
      detail: line.detail && plain(line.detail),
    })),
    { title: open === 0 ? 'Deputy is ready' : `Deputy: ${count(open, 'thing')} to look at` },
  );
  const { action, command } = chosen?.line ?? {};
  if (command) await vscode.commands.executeCommand(command);
  else if (action?.kind === 'windowCommand') await desk.perform(action, engine);
  else if (action && engine) await palette.act(engine, action);
}
