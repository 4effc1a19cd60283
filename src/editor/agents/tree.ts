import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { AgentDefinition } from '../../agents/definition/definition';
import { label } from '../../contract/wording';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { uriOf } from '../resources';
import { plain } from '../ui';

type Node = vscode.TreeItem & { children?: () => Node[] | Promise<Node[]> };

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

function fact(icon: string, name: string, values: (string | number | undefined)[]): Node[] {
  const text = values.filter((value) => value !== undefined).join(', ');
  if (!text) return [];
  const accessibilityInformation = { label: `${name}: ${text}` };
  return [
    {
      label: name,
      description: plain(text),
      tooltip: text,
      accessibilityInformation,
      iconPath: new vscode.ThemeIcon(icon),
    },
  ];
}

function opener(engine: Engine, source: string): vscode.Command | undefined {
  if (source === 'built-in') return undefined;
  return source === 'settings'
    ? { title: 'Open', command: 'workbench.action.openSettings', arguments: ['deputy.agents'] }
    : { title: 'Open', command: 'vscode.open', arguments: [uriOf(engine, source)] };
}

function factsOf(engine: Engine, agent: AgentDefinition): Node[] {
  const { delegation, limitations, unenforced, maxRounds } = agent;
  const tools = [...agent.tools, ...agent.editorTools];
  return [
    ...agent.problems.flatMap((problem) => fact('warning', 'Problem', [problem])),
    ...fact('info', 'About', [agent.description]),
    ...fact('file', 'Source', [agent.source]).map((node) => ({
      ...node,
      command: opener(engine, agent.source),
    })),
    ...fact('tools', 'Tools', tools.length > 0 ? tools : ['none']),
    ...fact('circle-slash', 'Without', agent.removedTools),
    ...fact('terminal', 'Only these commands', agent.commandPatterns ?? []),
    ...fact('lock', 'Limits', [
      ...limitations.filter((each) => !unenforced.includes(each)),
      maxRounds && `${maxRounds} rounds`,
      delegation.timeoutSeconds && `${delegation.timeoutSeconds} s`,
      agent.maxComplexity && `up to ${agent.maxComplexity} work`,
      agent.approvals && `approvals: ${agent.approvals}`,
    ]),
    ...fact('unlock', 'Not enforced', unenforced),
    ...fact('tag', 'Domains and skills', [...agent.domains, ...agent.skills]),
    ...fact(
      'arrow-right',
      'Hands over to',
      delegation.enabled ? (delegation.allowedTargets ?? []) : ['nobody'],
    ),
    ...fact('sparkle', 'Model', agent.models),
  ];
}

async function agentsOf(engine: Engine): Promise<Node[]> {
  const builtIn = (agent: AgentDefinition): number => Number(agent.source === 'built-in');
  return (await engine.catalog.current()).agents
    .toSorted((a, b) => builtIn(a) - builtIn(b) || a.id.localeCompare(b.id))
    .map((agent) => ({
      id: `${engine.folder} ${agent.id}`,
      label: plain(agent.id),
      description: plain(`${agent.tools.join(', ') || 'no tools'} · ${agent.source}`),
      tooltip: label(agent.description),
      accessibilityInformation: { label: `${agent.id}: ${label(agent.description)}` },
      iconPath: new vscode.ThemeIcon(
        agent.broken ? 'error' : agent.problems.length > 0 ? 'warning' : 'hubot',
      ),
      collapsibleState: Collapsed,
      children: () => factsOf(engine, agent),
    }));
}

/** The Agents view: each agent's source, effective tools and limits. */
export function agentTree(
  engines: Engines,
  onDidChangeTreeData: vscode.Event<void>,
): vscode.TreeDataProvider<Node> {
  return {
    onDidChangeTreeData,
    getTreeItem: (node) => node,
    getChildren: async (node) => {
      if (node) return node.children?.();
      const all = await engines.all();
      if (all.length <= 1) return all[0] && agentsOf(all[0]);
      return all.map((engine) => ({
        label: basename(engine.folder),
        collapsibleState: Expanded,
        children: () => agentsOf(engine),
      }));
    },
  };
}
