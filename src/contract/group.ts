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
