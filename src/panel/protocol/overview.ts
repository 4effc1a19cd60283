import * as z from 'zod';
import { answerSchema, offerSchema } from './actions';
import type { Offer } from './actions';

const strings = z.array(z.string());

export const toneSchema = z.enum(['good', 'bad', 'warning', 'busy', 'asking', 'idle', 'merged', 'muted']);
export type Tone = z.infer<typeof toneSchema>;

export const sectionSchema = z.enum(['needs-you', 'running', 'ready', 'done']);
export type Section = z.infer<typeof sectionSchema>;

/** One thing to know, with what can be done about it. */
export const noteSchema = z.object({
  tone: toneSchema,
  text: z.string(),
  detail: z.string().optional(),
  /** Paths or commands. */
  items: strings.optional(),
  offers: z.array(offerSchema).optional(),
});
export type Note = z.infer<typeof noteSchema>;

/** Where something stands, and all that can be done next. */
export interface Situation extends Note {
  section: Section;
  offers: Offer[];
}

export const linkSchema = z.object({ id: z.string(), name: z.string() });
export type Link = z.infer<typeof linkSchema>;

export const spendingSchema = z.object({
  requests: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedTokens: z.number(),
  cost: z.number().optional(),
  estimated: z.boolean(),
});

export const taskRowSchema = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  agent: z.string(),
  section: sectionSchema,
  tone: toneSchema,
  /** The present action, or how it ended. */
  state: z.string(),
  createdAt: z.number(),
  startedAt: z.number().optional(),
  endedAt: z.number().optional(),
  rounds: z.number(),
  maxRounds: z.number(),
  spending: spendingSchema,
  scope: strings,
  /** It may edit, though perhaps it has yet to ask for its scope. */
  edits: z.boolean(),
  changes: z.object({ files: z.number(), added: z.number(), removed: z.number() }).optional(),
  /** The plan, review, contest or task that it is listed under. */
  under: z.string().optional(),
  /** A follow-up or a peer's page stands for it in the list. */
  unlisted: z.boolean(),
  mergeable: z.boolean(),
});
export type TaskRow = z.infer<typeof taskRowSchema>;

export const groupRowSchema = z.object({
  id: z.string(),
  kind: z.enum(['plan', 'review', 'peer', 'rivals']),
  title: z.string(),
  section: sectionSchema,
  tone: toneSchema,
  state: z.string(),
  createdAt: z.number(),
});
export type GroupRow = z.infer<typeof groupRowSchema>;

export const foundSchema = z.object({
  matches: z.array(
    z.object({ row: z.union([taskRowSchema, groupRowSchema]), excerpt: z.string().optional() }),
  ),
  total: z.number(),
});
export type Found = z.infer<typeof foundSchema>;

export const questionSchema = z.object({
  id: z.string(),
  tasks: strings,
  title: z.string(),
  subject: z.string(),
  prefix: z.string().optional(),
  detail: z.string().optional(),
  answers: z.array(answerSchema),
});
export type QuestionCard = z.infer<typeof questionSchema>;

export const windowSchema = z.object({
  folders: z.array(z.object({ path: z.string(), name: z.string(), waiting: z.number() })),
  folder: z.string().optional(),
  /** Why nothing can be shown. */
  obstacle: noteSchema.optional(),
});
export type WindowView = z.infer<typeof windowSchema>;

export const setupSchema = z.object({
  agents: z.array(z.object({ id: z.string(), description: z.string() })),
  models: z.array(linkSchema),
  model: z.string().optional(),
  editsAllowed: z.boolean(),
  sandbox: z.object({ active: z.boolean(), reason: z.string().optional() }),
  /** What is missing, such as a model or checks. */
  notes: z.array(noteSchema),
  /** The way to a first task, with what is done already. */
  firstSteps: z.array(noteSchema),
  /** Rises whenever agents or settings change, and with them perhaps who would take a task. */
  revision: z.number().optional(),
});
export type SetupView = z.infer<typeof setupSchema>;

/** What this window has spent, and whether that holds up its work. */
export const budgetSchema = z.object({ spent: z.string(), pause: noteSchema.optional() });
export type Budget = z.infer<typeof budgetSchema>;

export const previewSchema = z.object({
  scope: z.string(),
  files: z.number(),
  problem: z.string().optional(),
  collisions: z.array(linkSchema.extend({ example: z.string() })),
  narrowed: z.string().optional(),
  agent: z.string().optional(),
  why: z.string(),
});
export type Preview = z.infer<typeof previewSchema>;
