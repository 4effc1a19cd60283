import * as z from 'zod';
import { LIMITS } from '../contract/limits';
import { promptSchema } from '../contract/task';

export const DEFAULT_WAIT_SECONDS = 300;

const name = z.string().trim().min(1).max(500);
const folder = z.string().max(4096).optional().describe('The workspace folder, when there are several.');
const timeout = z
  .number()
  .min(0)
  .max(3_600)
  .optional()
  .describe(`How long to wait, in seconds. The default is ${DEFAULT_WAIT_SECONDS}.`);
const model = name.optional().describe('Leave out, unless deputy_agents lists models to choose from.');

const assignment = {
  description: z.string().trim().min(1).max(LIMITS.descriptionCharacters).describe('A label of a few words.'),
  prompt: promptSchema.describe(
    'All that the child will know of the job. It does not see this conversation.',
  ),
  scope: z
    .array(z.string())
    .max(LIMITS.scopePatterns)
    .optional()
    .describe('The paths or globs that the child may change. Leave out for read-only work.'),
  attachments: z.array(z.string()).max(LIMITS.attachments).optional().describe('Files to hand to the child.'),
  folder,
};

/** package.json declares the same tools to the editor. None of them merges, verifies or approves. */
export const CHAT_TOOLS = {
  deputy_task: {
    description:
      'Starts a child agent in the background and returns its id and name at once. Use it for independent pieces of research, review or editing that can run in parallel, then collect them with deputy_wait. Call deputy_agents first to learn the agents and how the user wants you to delegate.',
    input: z.object({
      ...assignment,
      agent_type: name
        .optional()
        .describe('An id from deputy_agents. The default is explorer, or implementer with a scope.'),
      model,
      reasoning_effort: z.enum(['low', 'medium', 'high']).optional(),
    }),
  },
  deputy_wait: {
    description:
      'Waits for children and returns the status and report of each. A child that has not finished in time has the status "running": wait again. Reports are claims, to be checked before you relay them.',
    input: z.object({
      agent_ids: z
        .array(name)
        .max(100)
        .optional()
        .describe('Ids or names. Leave out for the children that this chat started.'),
      timeout_seconds: timeout,
    }),
  },
  deputy_delegate: {
    description:
      'Hands one job to a named agent and waits for its report. Use it when your next step needs the answer. deputy_agents lists the agents.',
    input: z.object({
      agent: name.describe('An id from deputy_agents.'),
      ...assignment,
      llm_configuration_name: model,
      timeout_seconds: timeout,
    }),
  },
  deputy_agents: {
    description:
      "Lists the agents that can take work now, with their descriptions, and the user's instructions on delegating.",
    input: z.object({
      query: z
        .string()
        .max(2_000)
        .optional()
        .describe('The job in mind, to list the most suitable agents first.'),
      folder,
    }),
  },
  deputy_peer: {
    description:
      'Talks to an agent as a read-only peer, which remembers earlier messages. "send" stores a message and returns a receipt, which is not a result. "invoke" asks for work and returns a work id. "wait" returns the replies to that work, and only a reply of kind "result" completes it. To answer a question, send with the same work id.',
    input: z.object({
      action: z.enum(['send', 'invoke', 'wait']),
      agent: name.describe('An id from deputy_agents.'),
      message: promptSchema.optional().describe('For send and invoke.'),
      work: name.optional().describe('The work to wait for, or to continue.'),
      timeout_seconds: timeout,
      folder,
    }),
  },
} as const;

export type ToolName = keyof typeof CHAT_TOOLS;
export type ToolInput<Name extends ToolName> = z.output<(typeof CHAT_TOOLS)[Name]['input']>;
export const TOOL_NAMES = Object.keys(CHAT_TOOLS) as ToolName[];
