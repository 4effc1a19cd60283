import * as z from 'zod';
import { APPROVAL_MODES } from './agent';

const stepObject = z.object({
  command: z.string().trim().min(1),
  cwd: z.string().optional(),
  when: z.array(z.string()).optional(),
  timeoutSeconds: z.number().positive().optional(),
});

/** A check or a set-up step. */
export type CommandStep = z.infer<typeof stepObject>;

const step = z.preprocess((value) => (typeof value === 'string' ? { command: value } : value), stepObject);
const steps = z.preprocess((value) => (value ? [value].flat() : []), z.array(step));
const strings = z.array(z.string()).default([]);
const on = z.boolean().default(true);
const off = z.boolean().default(false);

const runner = z.object({
  id: z.string().regex(/^[\w.-]+$/, 'Use only letters, digits, dots and dashes'),
  // A relative path would lead into the repository.
  command: z.string().regex(/^([^\\/]+$|~?[\\/]|[a-z]:[\\/])/i, "Give a program's name or its full path"),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
  name: z.string().min(1).optional(),
  hosts: z.array(z.string()).optional(),
  state: z.array(z.string().regex(/^(~?[\\/]|[a-z]:[\\/])./i, "Give a folder's full path")).optional(),
});

/** The `deputy.*` settings of one workspace folder. */
export const settingsSchema = z.object({
  model: z.string().default(''),
  runners: z.array(runner).default([]),
  maxParallel: z.number().int().min(1).max(64).default(4),
  approvals: z.enum(APPROVAL_MODES).default('ask'),
  sandbox: z.enum(['auto', 'required', 'off']).default('auto'),
  sandboxGrants: z
    .object({
      hosts: strings,
      ports: z.array(z.number().int().min(1).max(65_535)).default([]),
      sockets: strings,
    })
    .prefault({}),
  verify: z.object({ commands: steps.default([]), automatic: on }).prefault({}),
  worktree: z.object({ setup: steps.default([]), root: z.string().default('') }).prefault({}),
  codingPolicy: z.enum(['isolated', 'direct']).default('isolated'),
  /** Model requests before work pauses; 0 is no limit. */
  requestBudget: z.number().int().min(0).default(0),
  /** US dollars before work pauses; 0 is no limit. */
  costBudget: z.number().min(0).default(0),
  limits: z
    .object({
      startsPerTurn: z.number().int().min(1).default(8),
      depth: z.number().int().min(1).max(5).default(1),
    })
    .prefault({}),
  /** Entries are read one by one by the registry, so that a bad one hides no other. */
  agents: z.array(z.unknown()).default([]),
  agentSources: z.object({ settings: on, registry: on, claude: on, github: on, agentMd: on }).prefault({}),
  /** Each wins over the root AGENT.md when set. */
  delegation: z
    .object({
      registryPath: z.string().nullish(),
      logPath: z.string().nullish(),
      defaultTimeout: z.number().positive().nullish(),
      requireConfirmation: z.boolean().nullish(),
      fallbackStrategy: z.enum(['best_effort', 'ask', 'fail']).nullish(),
    })
    .prefault({}),
  web: z.object({ searchTool: z.string().default(''), allowPrivateAddresses: off }).prefault({}),
  planner: z.object({ model: z.string().default('') }).prefault({}),
  review: z.object({ baseBranch: z.string().default('') }).prefault({}),
  chat: z
    .object({
      enabled: on,
      verboseGuidance: on,
      guidanceInPrompt: on,
      extraInstructions: z.string().default(''),
      toolDescription: z.string().default(''),
      allowLlmSelection: off,
      allowedModels: strings,
    })
    .prefault({}),
});

export type Settings = z.infer<typeof settingsSchema> & {
  /** Values that the repository supplied, which are trusted less than the user's own. */
  fromWorkspace: {
    checks: boolean;
    setup: boolean;
    agents: boolean;
    logPath: boolean;
    registryPath: boolean;
  };
};

export function defaultSettings(values: z.input<typeof settingsSchema> = {}): Settings {
  return {
    ...settingsSchema.parse(values),
    fromWorkspace: { checks: false, setup: false, agents: false, logPath: false, registryPath: false },
  };
}
