import { z } from 'zod';
import type { CheckedFinding } from './task';

const name = z.string().trim().max(500);
const line = z.number().int().min(1);

/** Paths are relative to the workspace folder, and lines count from 1. */
const pathsSchema = z
  .object({
    paths: z.array(z.string().max(4096)).min(1).max(10_000),
    lines: z.object({ first: line, last: line }).optional(),
  })
  .refine(({ paths, lines }) => !lines || (paths.length === 1 && lines.first <= lines.last), {
    message: 'Lines go from first to last, in one path',
  });

export const reviewRequestSchema = z.object({
  target: z.union(
    [z.enum(['uncommitted', 'staged', 'branch']), z.object({ ref: name.min(1) }), pathsSchema],
    'Must be "uncommitted", "staged", "branch", {ref} or {paths}',
  ),
  /** The branch that a branch or a ref is compared with. */
  base: name.optional(),
  focus: z.string().trim().max(10_000).optional(),
  challenge: z.boolean().optional(),
  model: name.min(1).optional(),
  folder: z.string().max(4096).optional(),
});
export type ReviewRequest = z.infer<typeof reviewRequestSchema>;

export interface LineRange {
  first: number;
  last: number;
}

export interface LeftOut {
  path: string;
  reason: string;
}

export type ReviewFinding = CheckedFinding & {
  id: string;
  standing: 'reproduced' | 'upheld' | 'refuted' | 'unchallenged';
};

export interface Review {
  id: string;
  /** One line, which calls a review clean only if every part of it was reviewed. */
  summary: string;
  /** Worst first. Those whose `evidence` is `unsupported` come last. */
  findings: ReviewFinding[];
  reviewed: string[];
  notReviewed: LeftOut[];
  skipped: LeftOut[];
}
