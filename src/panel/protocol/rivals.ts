import * as z from 'zod';
import { offerSchema } from './actions';
import { noteSchema, taskRowSchema } from './overview';

export const attemptSchema = z.object({
  row: taskRowSchema,
  model: z.string(),
  /** From 1, once they are ranked. */
  place: z.number().optional(),
  reasons: z.array(noteSchema),
  /** What puts it above the next. */
  lead: z.string().optional(),
  offers: z.array(offerSchema),
});
export type Attempt = z.infer<typeof attemptSchema>;

export const rivalsPageSchema = z.object({
  kind: z.literal('rivals'),
  title: z.string(),
  status: noteSchema,
  attempts: z.array(attemptSchema),
});
export type RivalsPage = z.infer<typeof rivalsPageSchema>;
