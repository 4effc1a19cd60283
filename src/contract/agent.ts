import * as z from 'zod';

export const TOOL_CLASSES = ['read', 'write', 'exec', 'web', 'delegate'] as const;
export type ToolClass = (typeof TOOL_CLASSES)[number];

/** From loosest to strictest. */
export const APPROVAL_MODES = ['run', 'ask', 'decline'] as const;
export type ApprovalMode = (typeof APPROVAL_MODES)[number];

export function strictest(first: ApprovalMode, ...others: (ApprovalMode | undefined)[]): ApprovalMode {
  return APPROVAL_MODES.findLast((mode) => others.includes(mode) || mode === first) ?? first;
}

export interface Agent {
  id: string;
  description: string;
  source: string;
  tools: ToolClass[];
  problems: string[];
}

const words = z.array(z.string().max(200)).max(100);

export const requirementsSchema = z.object({
  domains: words.optional(),
  skills: words.optional(),
  tools: words.optional(),
  constraints: words.optional(),
  complexity: z.string().max(50).optional(),
  requiresValidation: z.boolean().optional(),
});
export type Requirements = z.infer<typeof requirementsSchema>;

export interface Route {
  triggers: string[];
  candidates: { agent: string; score: number; reasons: string[] }[];
}
