import type { AgentDefinition } from '../../agents/definition/definition';
import { ProjectInstructions } from '../../agents/reading/instructions';
import type { Registry } from '../../agents/registry';
import { toRepoPath } from '../../git/core/paths';
import { chooseModel } from '../../models/choose-model';
import { keyOf, type Model } from '../../models/model';
import { frameUntrusted } from '../../workers/framing';
import type { ChildEvent, ChildHost } from '../../workers/worker';
import { CommitFiles } from '../../workspace/commit-files';
import type { TaskWorkspace } from '../../workspace/task-workspace';
import { reportOf } from '../start/briefing';
import { commandRefusal, mayUseEditorTool } from '../start/rights';
import { scopeOf } from '../state/claims';
import type { Grant } from '../state/record';
import type { ChildCommands } from './child-commands';
import { outlineOf } from './outline';
import type { RunningTask } from './running-task';

const ASKED_ONCE = 'The user has declined, and is not asked again. Report what you would change.';

/** One try by one agent at a task. */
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
  let current: Model | undefined;
  const reselectModel = async (): Promise<Model> => {
    const earlier = task.record.model;
    const { model, notice } = await chooseModel(parts.models, {
      earlier,
      configured: parts.settings().model,
    });
    if (keyOf(model) !== earlier) parts.appendIfPossible({ type: 'model-changed', id, model: keyOf(model) });
    if (notice) task.tell(`The model ${earlier} is gone, so it goes on with ${model.name}.`);
    return (current = model);
  };
  return {
    reselectModel,
    model: async () => (current && keyOf(current) === task.record.model ? current : reselectModel()),
  };
}

function relay(task: RunningTask, event: ChildEvent): void {
  const { conversations } = task.parts;
  switch (event.kind) {
    case 'entries':
      return conversations.add(task.id, ...event.entries);
    case 'delta':
      return conversations.stream(task.id, event.of === 'text' ? 'delta' : 'thinking', event.text);
    case 'action':
      return conversations.update(task.id, { action: event.text });
    case 'round':
      return void (task.usage = { ...task.usage, rounds: event.number });
    case 'request':
      return task.countRequest(event.usage);
    case 'waiting':
      return task.waits.onTraffic(event.on);
    case 'wrote': {
      const wrote = new Set(conversations.live(task.id)?.wrote).add(event.path);
      return conversations.update(task.id, { wrote: [...wrote] });
    }
  }
}

/** Unless someone has stated the time limit, it ends only a child that has stalled. */
export function hostFor(attempt: Attempt, signal: AbortSignal, limitIsStated: boolean): ChildHost {
  const { task, workspace, commands, registry, agent, rights } = attempt;
  const { parts, permissions } = task;
  const { approvals } = rights;
  const { foreign } = task.record.snapshot;
  const ownFiles = foreign && new CommitFiles(parts.repository, foreign.own);
  const instructions = new ProjectInstructions(async (path) =>
    ownFiles
      ? (await ownFiles.read(toRepoPath(parts.place.prefix, path)))?.toString()
      : workspace.readIfPresent(path),
  );
  const editorTools = task.record.grant.tools.includes('web') ? parts.editor.editorTools() : [];
  const checks = parts.settings().verify.commands;
  const runChecks: ChildHost['runChecks'] = async () => {
    const declined = checks.map(({ command }) => commandRefusal(rights, registry, command)).find(Boolean);
    if (declined) return { declined };
    return task.clock.excluding(() => commands.runChecks({ approvals, signal }));
  };
  return {
    ...modelAccess(task),
    traffic: parts.traffic,
    workspace,
    signal,
    waitForModel: (answer) => (limitIsStated ? answer() : task.clock.excluding(answer)),
    secondsWorked: () => task.clock.seconds,
    takeMessages: () => task.messages.splice(0),
    externalTools: editorTools.filter((tool) => mayUseEditorTool(rights, registry, tool.name)),
    searchTool: editorTools.find((tool) => tool.name === parts.settings().web.searchTool),
    outline: (characters) => outlineOf(parts.repository, task.record, characters),
    instructionsFor: (paths) => instructions.forPaths(paths),
    approve: ({ kind, subject }) => permissions.approve(kind, subject, approvals, signal),
    async runCommand(command, timeoutSeconds) {
      const declined = commandRefusal(rights, registry, command);
      if (declined) return { declined };
      return task.clock.excluding(() => commands.run(command, { timeoutSeconds, approvals, signal }));
    },
    runChecks: checks.length > 0 ? runChecks : undefined,
    async requestScope(patterns, reason) {
      if (task.record.scope.length === 0 && permissions.refused)
        return { granted: false, message: ASKED_ONCE };
      const answer = await permissions.widenScope(patterns, reason, approvals, signal);
      workspace.scope = scopeOf(task.record);
      if (answer.granted) workspace.prepare();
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
    onEvent(event) {
      if (!limitIsStated) task.clock.renew();
      relay(task, event);
    },
  };
}
