import { DeputyError, parseRequest } from '../contract/errors';
import type { TaskRequest } from '../contract/task';
import { withoutNulls } from '../models/input-schema';
import type { Engine } from '../tasks/engine';
import type { Engines } from '../tasks/engines';
import { requireAgent } from '../tasks/start/assign';
import { hasEnded } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import { childAnswer, childrenAnswer, peerAnswer } from './answers';
import { startedBy } from './caller';
import type { Caller } from './caller';
import { agentsAnswer, guidanceFor, requireSelectable } from './guidance';
import { CHAT_TOOLS, DEFAULT_WAIT_SECONDS } from './tool-specs';
import type { ToolInput, ToolName } from './tool-specs';

/** How many children a wait returns again, when it has nothing new to tell. */
const RECALLED = 20;

export interface Call {
  caller: Caller;
  signal?: AbortSignal;
  /** The folder to use when the input names none. */
  folder?: string;
  /** Files that the user attached to the message. */
  attachments?: string[];
}

type Handlers = { [Name in ToolName]: (input: ToolInput<Name>, call: Call) => Promise<object> };

/** What a parent model can do, in the editor's agent mode or behind @deputy. */
export class ChatTools {
  /** Ended children whose reports their parent has been given. */
  private readonly collected = new Set<string>();

  private readonly handlers: Handlers = {
    deputy_task: (input, call) => this.task(input, call),
    deputy_wait: (input, call) => this.wait(input, call),
    deputy_delegate: (input, call) => this.delegate(input, call),
    deputy_agents: (input, call) => this.agents(input, call),
    deputy_peer: (input, call) => this.peer(input, call),
  };

  constructor(
    private readonly engines: Engines,
    private readonly guidanceFolder: string,
  ) {}

  /** Gives JSON. A refusal is a DeputyError whose message tells the model what to do instead. */
  async run<Name extends ToolName>(name: Name, input: unknown, call: Call): Promise<string> {
    const parsed = parseRequest(CHAT_TOOLS[name].input, withoutNulls(input), `The input of ${name}`);
    return JSON.stringify(await this.handlers[name](parsed as ToolInput<Name>, call));
  }

  guidance(engine: Engine): Promise<string> {
    return guidanceFor(engine.settings().chat, this.guidanceFolder);
  }

  async open(folder: string | undefined, call: Call): Promise<Engine> {
    const engine = await this.engines.open(folder || call.folder);
    if (engine.settings().chat.enabled) return engine;
    throw new DeputyError(
      'invalid-request',
      'Delegation from chat is off (deputy.chat.enabled). Do the work yourself.',
    );
  }

  private async start(
    input: Omit<ToolInput<'deputy_task'>, 'agent_type'>,
    agentId: string | undefined,
    call: Call,
  ): Promise<TaskRecord> {
    const { description, prompt, scope, model } = input;
    const engine = await this.open(input.folder, call);
    const registry = await engine.catalog.current();
    const agent = agentId ? requireAgent(registry, agentId) : registry.fallback(Boolean(scope?.length));
    if (model) requireSelectable(engine.settings().chat, agent, model);
    const request: TaskRequest = {
      description,
      prompt,
      agent: agent.id,
      scope,
      model,
      reasoningEffort: input.reasoning_effort,
      inputs: [...new Set([...(input.attachments ?? []), ...(call.attachments ?? [])])],
    };
    return engine.runs.delegate(request, { origin: 'chat', budget: call.caller.budget });
  }

  private async task(input: ToolInput<'deputy_task'>, call: Call): Promise<object> {
    const { id, name, agent } = await this.start(input, input.agent_type, call);
    return { id, name, agent, status: 'running', note: 'Collect its report with deputy_wait.' };
  }

  private async delegate(input: ToolInput<'deputy_delegate'>, call: Call): Promise<object> {
    const task = await this.start({ ...input, model: input.llm_configuration_name }, input.agent, call);
    const [ended = task] = await this.collect([task.id], input.timeout_seconds, call);
    // The user stopped the chat, and this child was working for that turn alone.
    if (call.signal?.aborted)
      return childAnswer(await (await this.engines.forTask(task.id)).runs.cancel(task.id));
    return childAnswer(ended);
  }

  private async wait(input: ToolInput<'deputy_wait'>, call: Call): Promise<object> {
    await this.open(undefined, call);
    const ids = input.agent_ids?.length ? input.agent_ids : await this.childrenOf(call.caller);
    return childrenAnswer(ids.length > 0 ? await this.collect(ids, input.timeout_seconds, call) : []);
  }

  private async childrenOf(caller: Caller): Promise<string[]> {
    const children = (await this.engines.all()).flatMap((engine) =>
      engine.tasks
        .list()
        .flatMap((task) => (startedBy(caller, task) ? (engine.tasks.latest(task.id) ?? task) : [])),
    );
    const ids = children.sort((a, b) => a.createdAt - b.createdAt).map((task) => task.id);
    const outstanding = ids.filter((id) => !this.collected.has(id));
    return outstanding.length > 0 ? outstanding : ids.slice(-RECALLED);
  }

  private async collect(ids: string[], seconds: number | undefined, { signal }: Call): Promise<TaskRecord[]> {
    const tasks = await this.engines.wait(ids, { timeoutSeconds: seconds ?? DEFAULT_WAIT_SECONDS, signal });
    if (!signal?.aborted) for (const task of tasks.filter(hasEnded)) this.collected.add(task.id);
    return tasks;
  }

  private async agents(input: ToolInput<'deputy_agents'>, call: Call): Promise<object> {
    const engine = await this.open(input.folder, call);
    const { chat } = engine.settings();
    const [registry, models, guidance] = await Promise.all([
      engine.catalog.current(),
      engine.models.list(),
      this.guidance(engine),
    ]);
    const folders = this.engines.folders();
    return {
      deputy_task: chat.toolDescription.trim() || undefined,
      guidance,
      ...agentsAnswer(
        registry,
        chat,
        models.map((model) => model.id),
        input.query,
      ),
      folders: folders.length > 1 ? folders : undefined,
    };
  }

  private async peer(input: ToolInput<'deputy_peer'>, call: Call): Promise<object> {
    const { action, agent, message, work } = input;
    const { peers } = await this.open(input.folder, call);
    if (action === 'wait') {
      if (!work) throw new DeputyError('invalid-request', 'Give "work": the id that invoke returned.');
      const timeoutSeconds = input.timeout_seconds ?? DEFAULT_WAIT_SECONDS;
      return peerAnswer(
        await peers.wait({ peer: await peers.idOf(agent), work }, { timeoutSeconds, signal: call.signal }),
      );
    }
    if (!message) throw new DeputyError('invalid-request', `Give "message": what to ${action}.`);
    const letter = { agent, text: message, from: 'chat', work };
    if (action === 'invoke') {
      return {
        ...(await peers.invoke(letter, call.caller.budget)),
        note: 'Get the replies with action "wait".',
      };
    }
    return { ...(await peers.send(letter, call.caller.budget)), note: 'This receipt is not a result.' };
  }
}
