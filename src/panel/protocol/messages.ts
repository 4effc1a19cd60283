import * as z from 'zod';
import { actionSchema, pageSchema } from './actions';
import {
  budgetSchema,
  foundSchema,
  groupRowSchema,
  noteSchema,
  previewSchema,
  questionSchema,
  setupSchema,
  spendingSchema,
  taskRowSchema,
  windowSchema,
} from './overview';
import { entrySchema, mergeStepSchema, pageViewSchema } from './pages';

/** The small parts of the panel, each replaced whole when it differs. */
export const partsSchema = z
  .object({
    window: windowSchema,
    setup: setupSchema,
    budget: budgetSchema,
    /** Of the plan or the review whose page is shown. */
    groupSpending: spendingSchema.nullable(),
    questions: z.array(questionSchema),
    lastMerge: noteSchema.nullable(),
    diskBytes: z.number(),
    hasOlder: z.boolean(),
    page: pageViewSchema,
    mergeStep: mergeStepSchema.nullable(),
  })
  .partial();
export type Parts = z.infer<typeof partsSchema>;

export const changeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('folder-opened') }),
  /** What follows is about this page; what was known of the last one is dropped. */
  z.object({ kind: z.literal('page-opened'), page: pageSchema }),
  z.object({ kind: z.literal('parts'), parts: partsSchema }),
  z.object({ kind: z.literal('task'), row: taskRowSchema }),
  z.object({ kind: z.literal('group'), row: groupRowSchema }),
  z.object({ kind: z.literal('entries'), entries: z.array(entrySchema) }),
  /** Streamed text, thinking or command output: keep this many characters, then add. */
  z.object({ kind: z.enum(['text', 'thinking', 'output']), keep: z.number().int().min(0), add: z.string() }),
]);
export type Change = z.infer<typeof changeSchema>;

export const replySchema = z.object({
  refused: z.boolean().optional(),
  note: noteSchema.optional(),
  page: pageSchema.optional(),
  preview: previewSchema.optional(),
  found: foundSchema.optional(),
});
export type Reply = z.infer<typeof replySchema>;

export const hostMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('changes'), changes: z.array(changeSchema).min(1) }),
  z.object({ type: z.literal('reply'), request: z.string(), reply: replySchema }),
  z.object({ type: z.literal('show'), page: pageSchema }),
]);
export type HostMessage = z.infer<typeof hostMessageSchema>;

export const panelMessageSchema = z.discriminatedUnion('type', [
  /** The page has loaded, or wants another folder, and knows nothing. */
  z.object({ type: z.literal('ready'), folder: z.string().max(4096).optional(), page: pageSchema }),
  z.object({ type: z.literal('watch'), page: pageSchema }),
  z.object({ type: z.literal('act'), request: z.string().max(100), action: actionSchema }),
]);
export type PanelMessage = z.infer<typeof panelMessageSchema>;
