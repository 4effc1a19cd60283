import * as z from 'zod';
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
  /** Errors and warnings then go to fresh children, which try to reproduce or refute them. */
  challenge: z.boolean().optional(),
  /** Also reads the files that have not changed since an earlier review. */
  fresh: z.boolean().optional(),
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

export const STANDINGS = ['reproduced', 'upheld', 'refuted', 'unchallenged'] as const;

/** A challenger's answer, and the line that it rests on, which was looked up like any quotation. */
export const rulingSchema = z.object({
  holds: z.boolean(),
  reason: z.string(),
  path: z.string(),
  line: z.number(),
  quote: z.string(),
});

export type ReviewFinding = CheckedFinding & {
  id: string;
  standing: (typeof STANDINGS)[number];
  ruling?: z.infer<typeof rulingSchema>;
  dismissed?: boolean;
  /** From an earlier review, since its file has not changed. */
  carried?: boolean;
};

export interface Review {
  id: string;
  /** One line, which calls a review clean only if every part of it was reviewed. */
  summary: string;
  /** Reproduced first, then worst first. Dismissed, refuted and unsupported ones come last, in that order. */
  findings: ReviewFinding[];
  reviewed: string[];
  /** Those of `reviewed` that an earlier review read, and that have not changed since. */
  carried: string[];
  notReviewed: LeftOut[];
  skipped: LeftOut[];
}

/** The user's word that a finding needs no mending. It holds for as long as `code` is in the file. */
export const dismissalSchema = z.object({
  /** The finding's. */
  id: z.string(),
  /** The review or task in which it was dismissed. */
  source: z.string(),
  at: z.number(),
  path: z.string(),
  message: z.string(),
  /** The lines around the finding, trimmed, and its own place among them. */
  code: z.array(z.string()),
  offset: z.number(),
});
export type Dismissal = z.infer<typeof dismissalSchema>;
