import * as z from 'zod';
import { APPROVAL_MODES, requirementsSchema } from './agent';
import { LIMITS } from './limits';
import { reproductionSchema } from './reproduction';
import type { FixProof, ReproductionRun } from './reproduction';
import type { Spending } from './usage';

export const promptSchema = z.string().max(LIMITS.promptCharacters).regex(/\S/, 'Must not be empty');
const name = z.string().min(1).max(500);

export const taskRequestSchema = z.object({
  description: z.string().trim().min(1).max(LIMITS.descriptionCharacters),
  prompt: promptSchema,
  agent: name.optional(),
  from: name.optional(),
  requirements: requirementsSchema.optional(),
  scope: z.array(z.string()).max(LIMITS.scopePatterns).optional(),
  /** With no scope, the agent reads first and then asks the user for one. */
  proposeScope: z.boolean().optional(),
  after: z.array(name).max(100).optional(),
  inputs: z.array(z.string().max(4096)).max(LIMITS.attachments).optional(),
  expectedOutput: z.string().max(10_000).optional(),
  acceptance: z.array(z.string().max(2_000)).max(50).optional(),
  allowExternal: z.boolean().optional(),
  /** Can only tighten the user's setting. */
  approvals: z.enum(APPROVAL_MODES).optional(),
  model: name.optional(),
  /** An outside agent, instead of a model. */
  runner: name.optional(),
  reasoningEffort: z.enum(['low', 'medium', 'high']).optional(),
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  maxIterations: z.number().int().min(1).max(500).optional(),
  folder: z.string().max(4096).optional(),
  /** The ids of the findings that it is to fix. */
  fixes: z
    .array(name)
    .max(LIMITS.findings * LIMITS.reviewers)
    .optional(),
  /** Its verdict runs these copies, whatever the child makes of its own. */
  reproductions: z
    .array(reproductionSchema.extend({ finding: name }))
    .max(LIMITS.reproductions)
    .optional(),
  /** The ids of the findings that it is to uphold or refute. */
  challenges: z.array(name).max(LIMITS.findings).optional(),
});
export type TaskRequest = z.infer<typeof taskRequestSchema>;

export const findingSchema = z.object({
  path: z.string().max(4096),
  line: z.number().int(),
  quote: z.string().max(10_000),
  /** Text that the file lacks, or its own path if the file is missing. The quote may then be empty. */
  absent: z.string().max(10_000).optional(),
  message: z.string().max(10_000),
  severity: z.enum(['error', 'warning', 'info']),
  reproduction: reproductionSchema.optional(),
  /** A challenger's answer: the id of the finding that this one bears out, or shows to be false. */
  upholds: z.string().max(500).optional(),
  refutes: z.string().max(500).optional(),
});
export type Finding = z.infer<typeof findingSchema>;
export type CheckedFinding = Finding & {
  evidence: 'confirmed' | 'moved' | 'unsupported';
  /** Of its reproduction. `failed` means twice. */
  run?: ReproductionRun;
};

export type FinishedStatus = 'completed' | 'partial' | 'failed' | 'cancelled' | 'interrupted';
export type TaskStatus = 'queued' | 'running' | 'waiting' | FinishedStatus;
export type Disposition = 'open' | 'merged' | 'discarded' | 'superseded';

export interface Task {
  id: string;
  name: string;
  description: string;
  agent: string;
  runner?: string;
  parent?: string;
  scope: string[];
  status: TaskStatus;
  disposition: Disposition;
  summary?: string;
  confidence?: number;
  error?: string;
  changedFiles: string[];
  findings: CheckedFinding[];
  worktree?: string;
  usage: Spending;
}

export function isFinished(status: TaskStatus): status is FinishedStatus {
  return status !== 'queued' && status !== 'running' && status !== 'waiting';
}

/** Whether a result's tests prove its code. It informs, and never changes a verdict's `result`. */
export interface TestEvidence {
  /** `shown`: the checks fail with only its test changes. `none`: it changes no test. */
  proof: 'shown' | 'not-shown' | 'none';
  /** How the user's own versions of the changed tests fare on its code. */
  original: 'passed' | 'failed' | 'unchanged';
}

export interface Verdict {
  result: 'passed' | 'failed' | 'conflict' | 'out-of-scope' | 'no-checks' | 'setup-failed' | 'flaky';
  checks: { command: string; exitCode: number | null; output: string }[];
  culprits: string[];
  /** What the checks could not cover, and whatever else bears on trusting them. */
  notes: string[];
  /** Only with `passed`. */
  tests?: TestEvidence;
  /** For a fix of reproduced findings. They inform, and do not change `result`. */
  reproductions?: FixProof[];
}

export interface MergeResult {
  /** Relative to the workspace folder. */
  files: string[];
  /** Those that were really made. A hook can refuse one, which a warning then says. */
  commits: string[];
  warnings: string[];
}

export interface Step {
  id: string;
  description: string;
  prompt: string;
  agent?: string;
  verify?: string;
  route: 'delegate' | 'direct' | 'terminal' | 'clarify';
  scope: string[];
  after: string[];
  corrections: string[];
}
