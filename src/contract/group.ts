import type { ReviewFinding, ReviewRequest } from './review';
import type { Step } from './task';

interface GroupBase {
  id: string;
  title: string;
  createdAt: number;
}

/** A diff or a file, divided among reviewers. Paths are relative to the workspace folder. */
export interface ReviewGroup extends GroupBase {
  kind: 'review';
  /** What was compared, such as "feature against main". */
  subject: string;
  baseBranch?: string;
  /** A part with no task could not be started. */
  parts: { task?: string; files: string[]; problem?: string }[];
  skipped: { path: string; reason: string }[];
  /** The first release stored none of what follows. */
  request?: ReviewRequest;
  /** The files that were reviewed, as a task's record holds them. */
  snapshot?: { commit: string; foreign?: object };
  /** For each file, a hash of all that decides what its reviewer is shown and asked. */
  prints?: [path: string, print: string][];
  carried?: { files: string[]; findings: ReviewFinding[] };
  /** The dismissals whose code was still there, and on which line. */
  dismissals?: { id: string; line: number }[];
  /** One with no task could not be started. */
  challenges?: { task?: string; findings: string[]; problem?: string }[];
}

export interface PlanGroup extends GroupBase {
  kind: 'plan';
  objective: string;
  state: 'draft' | 'approved' | 'dismissed';
  steps: Step[];
  /** The task that each delegated step became, by step id. */
  tasks: Record<string, string>;
  /** The steps left to the user that are done, with the answer to each question. */
  done: Record<string, string>;
  notices: string[];
  /** Steps taken out of the draft, oldest first, with their place and the steps that came after them. */
  removed?: { step: Step; at: number; followers: string[] }[];
}

export type Group = ReviewGroup | PlanGroup;
