import * as z from 'zod';
import { dismissalSchema } from '../../contract/review';
import {
  answeredSchema,
  delegationSchema,
  endingSchema,
  grantSchema,
  placeSchema,
  taskRecordSchema,
} from './record';
import type { WaitReason } from './record';
import * as stored from './stored';

// Journal format 1 grows only by optional fields and new events. docs/storage.md has the rules.

const mergeSchema = z.object({
  id: stored.id,
  place: placeSchema,
  at: stored.time,
  tasks: z.array(stored.id),
  landing: stored.landing,
  /** Where the user's checkout stood. */
  on: z.object({ head: stored.commitId.optional(), branch: z.string().optional() }).optional(),
});
export type MergeRecord = z.infer<typeof mergeSchema>;

/** The intent to change the user's files, written before the first of them is touched. */
const claimSchema = mergeSchema.extend({
  window: stored.id,
  /** The merge that this reverses. */
  undoes: stored.id.optional(),
  /** Logged once it has landed. */
  audit: z.looseObject({
    files: stored.strings,
    override: stored.override.optional(),
  }),
});
export type LandingClaim = z.infer<typeof claimSchema>;

const verificationSchema = stored.verification.and(z.object({ at: stored.time }));
export type StoredVerification = z.infer<typeof verificationSchema>;

type Shaped<Type extends string, Shape> = z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape>;

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): Shaped<Type, Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

const { id, time: at } = stored;

/** Each changes the task that `id` names, in apply-to-task.ts. */
const TASK_EVENTS = [
  event('task-started', { id, at, snapshot: stored.snapshot, base: stored.commitId }),
  event('task-waiting', { id, on: stored.word<WaitReason>().optional() }),
  event('task-noticed', { id, text: z.string() }),
  event('task-handed-over', {
    id,
    answered: answeredSchema,
    next: delegationSchema,
    grant: grantSchema,
    maxRounds: z.number(),
  }),
  event('task-validated', { id, validator: id, approved: z.boolean() }),
  event('task-stop-requested', { id }),
  // Its window died, and this one winds it up.
  event('task-adopted', { id, window: id }),
  event('task-finished', { id, at, ending: endingSchema, usage: stored.usage, activity: stored.activity }),
  event('task-superseded', { id, at, by: id }),
  event('task-merged', { id, at, override: stored.override.optional() }),
  event('task-discarded', { id, at, lostTo: id.optional() }),
  event('task-reopened', { id, behind: z.array(id) }),
  event('task-expired', { id }),
  event('scope-granted', { id, scope: stored.strings }),
  // `chosen` when the user picked it for this task.
  event('model-changed', { id, model: z.string(), chosen: z.boolean().optional() }),
  event('usage-counted', { id, usage: stored.usage }),
  event('result-captured', { id, result: stored.capture }),
  event('capture-failed', { id, reason: z.string() }),
  event('worktree-opened', { id, path: z.string(), visited: z.boolean().optional() }),
  event('worktree-released', { id }),
];
export type TaskEvent = z.infer<(typeof TASK_EVENTS)[number]>;

/** Only the first two may have a field named `task`: the first release takes it for a record. */
export const EVENTS = [
  event('task-accepted', { task: taskRecordSchema }),
  // Restates a settled task before it is reopened, for windows that have not loaded it.
  event('task-recalled', { task: taskRecordSchema }),
  ...TASK_EVENTS,
  event('verified', { verification: verificationSchema }),
  event('landing-started', { claim: claimSchema }),
  event('landing-ended', { checkout: z.string(), landed: z.boolean() }),
  // `changed` names the fields that the writer meant to set. The first release does not say.
  event('group-saved', { place: placeSchema, group: stored.group, changed: stored.strings.optional() }),
  event('finding-dismissed', { place: placeSchema, dismissal: dismissalSchema, undone: z.boolean() }),
  event('peer-messaged', {
    peer: z.string(),
    agent: z.string(),
    place: placeSchema,
    message: stored.peerMessage,
  }),
  // The events before it in its record restate what a window remembered of a deleted or cut journal.
  event('journal-mended', { at }),
  event('history-expired', { at, before: z.number() }),
];
export type JournalEvent = z.infer<(typeof EVENTS)[number]>;
