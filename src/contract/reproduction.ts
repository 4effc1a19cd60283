import * as z from 'zod';

/** Its size is checked when it is run, so that one too large costs no finding. */
export const reproductionSchema = z.object({
  files: z.array(z.object({ path: z.string().max(4096), content: z.string() })).default([]),
  command: z.string(),
  timeoutSeconds: z.number().positive().optional(),
});
/** New files, and a command that fails while a defect is there. */
export type Reproduction = z.infer<typeof reproductionSchema>;

/** What Deputy itself saw. `inconclusive` comes with a `reason`, and counts for neither side. */
export const runSchema = z.object({
  result: z.enum(['failed', 'passed', 'inconclusive']),
  output: z.string(),
  reason: z.string().optional(),
});
export type ReproductionRun = z.infer<typeof runSchema>;

/** A finding's own reproduction, on the user's files without and with the fix. */
export interface FixProof {
  finding: string;
  command: string;
  before: ReproductionRun;
  after: ReproductionRun;
}

export function isProved({ before, after }: FixProof): boolean {
  return before.result === 'failed' && after.result === 'passed';
}

export function describeProof(proof: FixProof): string {
  const { before, after } = proof;
  if (isProved(proof)) return 'The reproduction failed before, and passes now';
  if (after.result === 'failed') return 'The reproduction still fails';
  if (before.result === 'passed') return 'The reproduction passes without this fix, so it proves nothing';
  return `The reproduction proves nothing. ${after.reason ?? before.reason}`;
}

/** What became of a finding's reproduction on the reviewed code. */
export function describeRun(run: ReproductionRun | undefined): string {
  if (run?.result === 'failed') return 'It failed twice on the reviewed code.';
  if (run?.result === 'passed') return 'It passed, so it reproduces nothing.';
  return `It reproduces nothing. ${run?.reason ?? 'It was not run.'}`;
}

export const REPRODUCTION_CAVEAT =
  'Reproduced means that Deputy saw the script fail twice on the reviewed code. A model wrote the script, so read it: it may fail for another reason, or expect the wrong thing.';
