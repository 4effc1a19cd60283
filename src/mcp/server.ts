import { randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/server';
import type { CallToolResult, ServerContext, StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import type * as z from 'zod';
import { version } from '../../package.json';
import { outsideCaller } from '../chat/caller';
import { CHAT_TOOLS, TOOL_NAMES } from '../chat/tool-specs';
import { ChatTools } from '../chat/tools';
import { messageOf } from '../contract/errors';
import { count } from '../contract/wording';
import { jsonSchemaOf } from '../models/input-schema';
import type { Engines } from '../tasks/engines';
import { hasEnded } from '../tasks/state/record';
import { REVIEW_TOOL, reviewForParent } from './review-tool';

const PROGRESS_MS = 2_000;
const INSTRUCTIONS =
  "Deputy runs child agents in parallel, each editing only its own scope in its own git worktree. Call deputy_agents first. No tool here merges or approves: the user does that in Deputy's panel, or on a terminal with `deputy watch`, `deputy verify` and `deputy merge`. Never run those for them.";

/** Only Deputy's own words, since a client shows progress with no mark of who wrote it. */
function progressOf(engines: Engines): string {
  const tasks = engines
    .opened()
    .flatMap(({ tasks }) => tasks.unsettled().filter((task) => tasks.runsHere(task.id) && !hasEnded(task)));
  const asking = tasks.filter(({ progress }) => progress.status === 'waiting' && progress.on === 'approval');
  const waits = asking.map(
    ({ name }) => `${name} waits for your answer, in Deputy's panel or with: deputy watch`,
  );
  return [`${count(tasks.length, 'task')} under way`, ...waits].join('. ');
}

/** Checks input in full, but shows the client's model a schema that local servers accept too. */
function forAnyModel<Input>(schema: z.ZodType<Input>): StandardSchemaWithJSON<unknown, Input> {
  const shown = (): Record<string, unknown> => ({ ...jsonSchemaOf(schema) });
  return { '~standard': { ...schema['~standard'], jsonSchema: { input: shown, output: shown } } };
}

/** `explain` turns an error into what this front tells its user. */
export function createServer(
  engines: Engines,
  guidanceFolder: string,
  explain: (error: unknown) => unknown,
): McpServer {
  const server = new McpServer({ name: 'deputy', version }, { instructions: INSTRUCTIONS });
  const tools = new ChatTools(engines, guidanceFolder);
  const caller = outsideCaller(`mcp-${randomUUID()}`);

  async function answer(
    { mcpReq }: ServerContext,
    work: (signal: AbortSignal) => Promise<string>,
  ): Promise<CallToolResult> {
    const progressToken = mcpReq._meta?.progressToken;
    let progress = 0;
    const tell = (): void => {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message: progressOf(engines) };
      mcpReq.notify({ method: 'notifications/progress', params }).catch(() => undefined);
    };
    const timer = setInterval(tell, PROGRESS_MS);
    tell();
    try {
      return { content: [{ type: 'text', text: await work(mcpReq.signal) }] };
    } catch (error) {
      return { content: [{ type: 'text', text: messageOf(explain(error)) }], isError: true };
    } finally {
      clearInterval(timer);
    }
  }

  for (const name of TOOL_NAMES) {
    const { description, input } = CHAT_TOOLS[name];
    const inputSchema = forAnyModel<unknown>(input);
    const annotations = {
      readOnlyHint: name === 'deputy_agents' || name === 'deputy_wait',
      destructiveHint: false,
    };
    server.registerTool(
      name,
      { description, inputSchema, annotations },
      (input: unknown, context: ServerContext) =>
        answer(context, (signal) => tools.run(name, input, { caller, signal })),
    );
  }
  server.registerTool(
    'deputy_review',
    {
      ...REVIEW_TOOL,
      inputSchema: forAnyModel(REVIEW_TOOL.inputSchema),
      annotations: { destructiveHint: false },
    },
    (input, context) =>
      answer(context, async (signal) =>
        JSON.stringify(await reviewForParent(await tools.open(undefined, { caller }), input, signal)),
      ),
  );
  return server;
}
