import * as z from 'zod';
import { runSchema } from '../../contract/reproduction';
import { rulingSchema, STANDINGS } from '../../contract/review';
import { findingSchema } from '../../contract/task';
import { offerSchema, pageSchema, stepDraftSchema } from './actions';
import { linkSchema, noteSchema, taskRowSchema, toneSchema } from './overview';
import { rivalsPageSchema } from './rivals';

const strings = z.array(z.string());
const offers = z.array(offerSchema);
const notes = z.array(noteSchema);

export const entrySchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['prompt', 'text', 'thinking', 'summary', 'notice']), text: z.string() }),
  z.object({
    kind: z.literal('tool-call'),
    callId: z.string(),
    tool: z.string(),
    subject: z.string(),
    input: z.string(),
  }),
  z.object({
    kind: z.literal('tool-result'),
    callId: z.string(),
    text: z.string(),
    ok: z.boolean(),
    declined: z.boolean().optional(),
  }),
]);
export type Entry = z.infer<typeof entrySchema>;

export const shownFindingSchema = findingSchema.extend({
  key: z.string(),
  evidence: z.enum(['confirmed', 'moved', 'unsupported']),
  standing: z.enum(STANDINGS),
  run: runSchema.optional(),
  ruling: rulingSchema.optional(),
  dismissed: z.boolean().optional(),
  carried: z.boolean().optional(),
  challenging: z.boolean().optional(),
  /** The quoted code is not in the user's files now. */
  gone: z.boolean().optional(),
  fix: linkSchema.extend({ merged: z.boolean(), proof: noteSchema.optional() }).optional(),
});
export type ShownFinding = z.infer<typeof shownFindingSchema>;

export const changedFileSchema = z.object({
  task: z.string(),
  path: z.string(),
  kind: z.enum(['added', 'modified', 'deleted']),
  added: z.number(),
  removed: z.number(),
  binary: z.boolean(),
});
export type ChangedFile = z.infer<typeof changedFileSchema>;

export const checkSchema = z.object({
  command: z.string(),
  tone: toneSchema,
  state: z.string(),
  output: z.string(),
  failed: z.boolean().optional(),
});
export type Check = z.infer<typeof checkSchema>;

export const mergeStepSchema = z.object({
  ids: strings,
  headline: noteSchema,
  /** Scope, conflicts and whatever else bears on the decision. */
  facts: notes,
  checks: z.array(checkSchema),
  /** The commits that Merge and Commit would make, while it is on offer. */
  commits: z.array(linkSchema.extend({ message: z.string() })),
  offers,
  /** Present when a reason would let it merge; it holds the suggested one. */
  override: z.string().optional(),
});
export type MergeStep = z.infer<typeof mergeStepSchema>;

/** A request and its answer. */
export const turnSchema = linkSchema.extend({
  prompt: z.string(),
  report: z
    .object({
      summary: z.string(),
      confidence: z.number().optional(),
      recommendations: strings,
      gaps: strings,
    })
    .optional(),
  findings: z.array(shownFindingSchema),
});
export type Turn = z.infer<typeof turnSchema>;

export const taskPageSchema = turnSchema.extend({
  kind: z.literal('task'),
  row: taskRowSchema,
  /** The turns that this one continues, oldest first. */
  earlier: z.array(turnSchema.extend({ ending: z.string() })),
  /** Why its agent has it. */
  why: z.string().optional(),
  model: z.string(),
  relatives: z.array(z.object({ relation: z.string(), name: z.string(), page: pageSchema })),
  notices: strings,
  outcome: noteSchema.optional(),
  activity: z
    .object({ given: strings, read: strings, searched: strings, ran: strings, fetched: strings })
    .optional(),
  files: z.array(changedFileSchema),
  tools: offers,
  /** Why no message or follow-up can be sent now. */
  noFollowUp: z.string().optional(),
  /** It only read, and a follow-up may edit. */
  mayGainScope: z.boolean(),
  offeredScope: z.string(),
});
export type TaskPage = z.infer<typeof taskPageSchema>;

export const planStepSchema = stepDraftSchema.extend({
  corrections: strings,
  tone: toneSchema,
  state: z.string(),
  /** It waits for the user, and nothing else. */
  yours: z.boolean(),
  offers,
  task: linkSchema.optional(),
  /** The child's summary, or the user's answer. */
  outcome: z.string().optional(),
  times: z
    .object({ from: z.number(), startedAt: z.number().optional(), endedAt: z.number().optional() })
    .optional(),
});
export type PlanStep = z.infer<typeof planStepSchema>;

export const planPageSchema = z.object({
  kind: z.literal('plan'),
  id: z.string(),
  title: z.string(),
  objective: z.string(),
  draft: z.boolean(),
  status: noteSchema,
  notices: strings,
  steps: z.array(planStepSchema),
  /** The step that was removed last, and the way to put it back. */
  removed: noteSchema.optional(),
  files: z.array(changedFileSchema),
});
export type PlanPage = z.infer<typeof planPageSchema>;

export const reviewPageSchema = z.object({
  kind: z.literal('review'),
  id: z.string(),
  title: z.string(),
  subject: z.string(),
  status: noteSchema,
  findings: z.array(shownFindingSchema),
  /** What can be done next, such as a challenge. */
  next: notes,
  coverage: notes,
  reviewers: z.array(taskRowSchema),
  challengers: z.array(taskRowSchema),
  reports: z.array(z.object({ task: z.string(), name: z.string(), text: z.string() })),
});
export type ReviewPage = z.infer<typeof reviewPageSchema>;

export const peerPageSchema = z.object({
  kind: z.literal('peer'),
  id: z.string(),
  agent: z.string(),
  tone: toneSchema,
  state: z.string(),
  messages: z.array(
    z.object({
      id: z.string(),
      kind: z.enum(['message', 'result', 'question', 'progress', 'refusal']),
      from: z.string(),
      text: z.string(),
      task: z.string().optional(),
    }),
  ),
});
export type PeerPage = z.infer<typeof peerPageSchema>;

export const mergePageSchema = z.object({
  kind: z.literal('merge'),
  tasks: z.array(taskRowSchema),
  files: z.array(changedFileSchema),
  outcome: noteSchema.optional(),
});
export type MergePage = z.infer<typeof mergePageSchema>;

export const pageViewSchema = z.discriminatedUnion('kind', [
  taskPageSchema,
  planPageSchema,
  reviewPageSchema,
  peerPageSchema,
  mergePageSchema,
  rivalsPageSchema,
  z.object({ kind: z.literal('missing'), reason: z.string() }),
]);
export type PageView = z.infer<typeof pageViewSchema>;
