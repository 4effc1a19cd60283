import * as z from 'zod';
import type { Requirements } from '../../contract/agent';
import type { Group } from '../../contract/group';
import type { PeerMessage } from '../../contract/peer';
import type { CheckedFinding, Step, TaskRequest } from '../../contract/task';
import type { Activity, Usage } from '../../contract/transcript';
import type { CommitId, RepoPath, TreeId } from '../../git/core/ids';
import type { Landing } from '../../git/landing/landing';
import type { Snapshot } from '../../git/snapshots/snapshot';
import type { Verification } from '../../verify/verdict';
import type { Report } from '../../workers/worker';
import type { Capture } from '../../workspace/task-workspace';

// What the journal demands of values whose types belong to other folders. An optional field that is added
// to one of those types is stored without a change here. A required one fails to compile, as old journals lack it.

function matching<Value extends string>(pattern: RegExp): z.ZodType<Value> {
  return z.custom<Value>((value) => typeof value === 'string' && pattern.test(value));
}

/** One of a set that a later Deputy may add to, so any string is read. */
export function word<Value extends string>(): z.ZodType<Value> {
  return matching(/^/);
}

/** It becomes part of a file's or a ref's name. */
export const id = matching<string>(/^[\w-]+$/);
export const time = z.number().min(0).max(8.64e15);
export const strings = z.array(z.string());
export const commitId = matching<CommitId>(/^[\da-f]{40,64}$/);
const treeId = matching<TreeId>(/^[\da-f]{40,64}$/);
const repoPath = matching<RepoPath>(/^(?!\/|(.*\/)?\.\.(\/|$))/s);
const exitCode = z.number().nullable();

export const requirements: z.ZodType<Requirements> = z.object({
  domains: strings.optional(),
  skills: strings.optional(),
  tools: strings.optional(),
  constraints: strings.optional(),
});

/** Without the limits of a new request, which differ between releases. */
export const request: z.ZodType<TaskRequest> = z.object({
  description: z.string(),
  prompt: z.string(),
  requirements: requirements.optional(),
  scope: strings.optional(),
  after: strings.optional(),
  inputs: strings.optional(),
  acceptance: strings.optional(),
});

const pathsWithReasons = z.array(z.object({ path: repoPath, reason: z.string() }));

export const snapshot: z.ZodType<Snapshot> = z.object({
  commit: commitId,
  tree: treeId,
  head: commitId.optional(),
  branch: z.string().optional(),
  leftOut: pathsWithReasons,
});

export const capture: z.ZodType<Capture> = z.object({
  commit: commitId,
  changes: z.array(
    z.object({
      path: repoPath,
      kind: word<Capture['changes'][number]['kind']>(),
      added: z.number(),
      removed: z.number(),
      binary: z.boolean(),
    }),
  ),
  outOfScope: z.array(repoPath),
});

export const usage: z.ZodType<Usage> = z.object({
  rounds: z.number(),
  requests: z.number(),
  tokens: z.number(),
});

export const activity: z.ZodType<Activity> = z.object({
  read: strings,
  searched: strings,
  ran: z.array(z.object({ command: z.string(), exitCode })),
  fetched: strings,
});

const finding: z.ZodType<CheckedFinding> = z.object({
  path: z.string(),
  line: z.number(),
  quote: z.string(),
  message: z.string(),
  severity: word<CheckedFinding['severity']>(),
  evidence: word<CheckedFinding['evidence']>(),
});

export const report: z.ZodType<Report> = z.object({
  status: word<Report['status']>(),
  summary: z.string(),
  findings: z.array(finding),
  confidence: z.number().optional(),
  recommendations: strings,
  gaps: strings,
});

export const verification: z.ZodType<Verification> = z.object({
  result: word<Verification['result']>(),
  checks: z.array(z.object({ command: z.string(), exitCode, output: z.string() })),
  culprits: strings,
  tasks: z.array(id),
  userTree: treeId,
  tree: treeId.optional(),
  commandsKey: z.string(),
  files: z.array(repoPath),
  skipped: strings,
  alreadyFailing: z.boolean(),
  flagged: pathsWithReasons,
  notes: strings,
  sandboxed: z.boolean(),
  runs: z.number(),
});

const fileState = z.object({ kind: z.enum(['file', 'link']), blob: commitId, mode: z.number() });

export const override = z.object({ reason: z.string(), despite: strings });

export const landing: z.ZodType<Landing> = z.object({
  id,
  files: z.array(z.object({ path: repoPath, before: fileState.optional(), after: fileState.optional() })),
  newFolders: z.array(repoPath),
  oldFolders: z.array(repoPath),
});

const step: z.ZodType<Step> = z.object({
  id: z.string(),
  description: z.string(),
  prompt: z.string(),
  route: word<Step['route']>(),
  scope: strings,
  after: strings,
  corrections: strings,
});

const anyGroup = z.object({ id: z.string(), title: z.string(), createdAt: time });

export const group: z.ZodType<Group> = z.discriminatedUnion('kind', [
  anyGroup.extend({
    kind: z.literal('review'),
    subject: z.string(),
    parts: z.array(z.object({ task: id.optional(), files: strings })),
    skipped: z.array(z.object({ path: z.string(), reason: z.string() })),
  }),
  anyGroup.extend({
    kind: z.literal('plan'),
    objective: z.string(),
    state: word<Extract<Group, { kind: 'plan' }>['state']>(),
    steps: z.array(step),
    tasks: z.record(z.string(), id),
    done: z.record(z.string(), z.string()),
    notices: strings,
  }),
]);

export const peerMessage: z.ZodType<PeerMessage> = z.object({
  id: z.string(),
  work: z.string(),
  kind: word<PeerMessage['kind']>(),
  from: z.string(),
  text: z.string(),
  at: time,
  task: id.optional(),
});
