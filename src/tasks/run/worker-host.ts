import type { AgentDefinition } from '../../agents/definition/definition';
import { ProjectInstructions } from '../../agents/reading/instructions';
import type { Registry } from '../../agents/registry';
import type { Usage } from '../../contract/transcript';
import { toRepoPath } from '../../git/core/paths';
import { chooseModel } from '../../models/choose-model';
import type { Model } from '../../models/model';
import { frameUntrusted } from '../../workers/framing';
import type { ChildEvent, ChildHost } from '../../workers/worker';
import { CommitFiles } from '../../workspace/commit-files';
import type { TaskWorkspace } from '../../workspace/task-workspace';
import { reportOf } from '../start/briefing';
import { commandRefusal, mayUseEditorTool } from '../start/rights';
import { scopeOf } from '../state/claims';
import type { Grant } from '../state/record';
import type { ChildCommands } from './child-commands';
import type { RunningTask } from './running-task';

/** One agent's turn at a task. */
export interface Attempt {
  task: RunningTask;
  workspace: TaskWorkspace;
  commands: ChildCommands;
  registry: Registry;
  agent: AgentDefinition;
  rights: Grant;
}

function modelAccess(task: RunningTask): Pick<ChildHost, 'model' | 'reselectModel'> {
  const { parts, id } = task;
  const { models } = parts;
  let current: Model | undefined;
  const reselectModel = async (): Promise<Model> => {
    const wanted = task.record.model;
    current =
      (await models.list()).find((model) => model.id === wanted) ??
      (await chooseModel(models, { configured: parts.settings().model })).model;
    if (current.id !== wanted) {
      parts.appendIfPossible({ type: 'model-changed', id, model: current.id });
      task.tell(`The model ${wanted} is gone, so it goes on with ${current.name}.`);
    }
    return current;
  };
  return {
    reselectModel,
    model: async () => (current?.id === task.record.model ? current : reselectModel()),
  };
}

function relay(task: RunningTask, before: Usage, event: ChildEvent): void {
  const { conversations } = task.parts;
  switch (event.kind) {
    case 'entry':
      return conversations.add(task.id, event.entry);
    case 'delta':
      return conversations.stream(task.id, 'delta', event.text);
    case 'action':
      return conversations.update(task.id, { action: event.text });
    case 'usage': {
      const { rounds, requests, tokens } = event.usage;
      task.usage = { rounds, requests: before.requests + requests, tokens: before.tokens + tokens };
      return conversations.update(task.id, { usage: task.usage });
    }
    case 'waiting':
      return task.waits.onTraffic(event.on);
    case 'wrote': {
      const wrote = new Set(conversations.live(task.id)?.wrote).add(event.path);
      return conversations.update(task.id, { wrote: [...wrote] });
    }
  }
}

export function hostFor(attempt: Attempt, signal: AbortSignal): ChildHost {
  const { task, workspace, commands, registry, agent, rights } = attempt;
  const { parts, permissions } = task;
  const { approvals } = rights;
  const before = task.usage;
  const { foreign } = task.record.snapshot;
  const ownFiles = foreign && new CommitFiles(parts.repository, foreign.own);
  const instructions = new ProjectInstructions(async (path) =>
    ownFiles
      ? (await ownFiles.read(toRepoPath(parts.place.prefix, path)))?.toString()
      : workspace.readIfPresent(path),
  );
  const editorTools = task.record.grant.tools.includes('web') ? parts.editor.editorTools() : [];
  return {
    ...modelAccess(task),
    traffic: parts.traffic,
    workspace,
    signal,
    externalTools: editorTools.filter((tool) => mayUseEditorTool(rights, registry, tool.name)),
    searchTool: editorTools.find((tool) => tool.name === parts.settings().web.searchTool),
    instructionsFor: (paths) => instructions.forPaths(paths),
    approve: ({ kind, subject }) => permissions.approve(kind, subject, approvals, signal),
    async runCommand(command, timeoutSeconds) {
      const declined = commandRefusal(rights, registry, command);
      if (declined) return { declined };
      return task.clock.excluding(() => commands.run(command, { timeoutSeconds, approvals, signal }));
    },
    async requestScope(patterns, reason) {
      const answer = await permissions.widenScope(patterns, reason, approvals, signal);
      workspace.scope = scopeOf(task.record);
      return answer;
    },
    async delegate(request) {
      const { budget = { key: task.id, counts: 'starts' }, request: own } = task.record;
      const child = await task.consult(
        { ...request, from: agent.id, allowExternal: own.allowExternal },
        { origin: 'child', ceiling: rights, budget },
        { workspace, signal },
      );
      return frameUntrusted(`Report of ${child.agent}`, reportOf(child));
    },
    onEvent: (event) => relay(task, before, event),
  };
}
