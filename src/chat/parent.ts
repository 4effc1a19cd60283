import { DeputyError, messageOf } from '../contract/errors';
import { label } from '../contract/wording';
import { askWithRetries } from '../models/ask-with-retries';
import { chooseModel } from '../models/choose-model';
import { jsonSchemaOf } from '../models/input-schema';
import { reminder } from '../models/model';
import type { ModelMessage, ToolCall, ToolResult, ToolSpec } from '../models/model';
import type { Engine } from '../tasks/engine';
import { rankAgents } from './guidance';
import { inert } from './inert';
import type { Reply } from './reply';
import { CHAT_TOOLS, TOOL_NAMES } from './tool-specs';
import type { Call, ChatTools } from './tools';

const ROUNDS = 15;
const AGENTS_NAMED = 25;
const ROLE =
  "You are Deputy, in the chat of a code editor. You cannot read the user's files yourself: your child agents can. Answer the user's message, delegating what needs the repository.";

export interface Exchange {
  prompt: string;
  /** The earlier turns, which the parent sees and no child does. */
  history: ModelMessage[];
  /** The model picked in the chat. */
  model?: string;
}

/** Here Deputy writes the prompt and the tools' descriptions itself, so the settings apply to them directly. */
async function setUp(
  engine: Engine,
  tools: ChatTools,
  prompt: string,
): Promise<{ rules: string; specs: ToolSpec[] }> {
  const { guidanceInPrompt, toolDescription } = engine.settings().chat;
  const guidance = await tools.guidance(engine);
  const agents = rankAgents(await engine.catalog.current(), prompt)
    .slice(0, AGENTS_NAMED)
    .map(({ id, description }) => `- ${id}: ${label(description)}`);
  const task = [
    toolDescription.trim() || CHAT_TOOLS.deputy_task.description,
    guidanceInPrompt ? '' : guidance,
  ];
  const specs = TOOL_NAMES.map((name) => ({
    name,
    description: name === 'deputy_task' ? task.join('\n\n').trim() : CHAT_TOOLS[name].description,
    inputSchema: jsonSchemaOf(CHAT_TOOLS[name].input),
  }));
  const rules = [ROLE, guidanceInPrompt && guidance, `The agents:\n${agents.join('\n')}`];
  return { rules: rules.filter(Boolean).join('\n\n'), specs };
}

async function answer(tools: ChatTools, { callId, name, input }: ToolCall, call: Call): Promise<ToolResult> {
  const tool = TOOL_NAMES.find((each) => each === name);
  if (!tool) return { callId, text: `There is no tool ${name}. The tools are ${TOOL_NAMES.join(', ')}.` };
  return { callId, text: await tools.run(tool, input, call).catch(messageOf) };
}

/** One turn of @deputy without a command: the chat's model is the parent, with the same tools as in agent mode. */
export async function actAsParent(
  engine: Engine,
  tools: ChatTools,
  exchange: Exchange,
  call: Call & { signal: AbortSignal },
  reply: Reply,
): Promise<void> {
  const { chat, model: configured } = engine.settings();
  if (!chat.enabled) {
    throw new DeputyError(
      'invalid-request',
      'Delegation by a model is off (deputy.chat.enabled). Use /review, /investigate, /plan or /status.',
    );
  }
  const { rules, specs } = await setUp(engine, tools, exchange.prompt);
  const { model } = await chooseModel(engine.models, { preferred: [exchange.model ?? ''], configured });
  const messages: ModelMessage[] = [...exchange.history, { role: 'user', text: exchange.prompt }];
  for (let round = 1; round <= ROUNDS; round += 1) {
    if (round === ROUNDS) messages.push(reminder('Call no more tools. Tell the user where things stand.'));
    const { text, calls, message } = await askWithRetries({
      traffic: engine.traffic,
      signal: call.signal,
      model: async () => model,
      request: async (_, hints) => ({ system: rules, messages: [...messages, ...hints], tools: specs }),
    });
    if (text.trim()) reply.markdown(inert(text));
    if (calls.length === 0) return;
    if (round === ROUNDS) break;
    reply.progress('Working with child agents…');
    // In order, so that a wait sees the children started beside it.
    const results: ToolResult[] = [];
    for (const each of calls) {
      call.signal.throwIfAborted();
      results.push(await answer(tools, each, call));
    }
    messages.push(message, { role: 'results', results });
  }
  reply.markdown(
    `This turn has used its ${ROUNDS} rounds. Use /status to see the children that are still at work.`,
  );
}
