import * as z from 'zod';
import { sealedSchema } from '../../../store/windows/seal';
import { placeSchema } from '../../state/record';
import * as stored from '../../state/stored';
import type { Live } from '../conversations';
import type { Answer, Question } from '../questions';

const liveSchema: z.ZodType<Live> = z.looseObject({
  action: z.string().optional(),
  text: z.string(),
  thinking: z.string().optional(),
  output: z.string(),
  usage: z.custom<Live['usage']>((usage) => stored.usage.safeParse(usage).success),
  wrote: stored.strings,
});

/** What a window tells the others while it lives. */
export const bulletinSchema = z.object({
  place: placeSchema.optional(),
  /** Relative to the state folder, since a container may see the repository at another path. */
  unsaved: stored.strings.default([]),
  questions: z.array(sealedSchema).default([]),
  /** Its running tasks. `entries` is the length of a transcript. */
  tasks: z.array(z.object({ id: stored.id, live: liveSchema, entries: z.number() })).default([]),
});
export type Bulletin = z.infer<typeof bulletinSchema>;

export const questionSchema: z.ZodType<Question> = z.looseObject({
  id: stored.id,
  kind: stored.word<Question['kind']>(),
  tasks: stored.strings,
  title: z.string(),
  subject: z.string(),
  prefix: z.string().optional(),
  detail: z.string().optional(),
  answers: z.array(stored.word<Answer>()),
});

/** What the user can say to another window. An answer quotes the whole card that was shown. */
export const letterSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('answer'), card: z.string(), answer: stored.word<Answer>() }),
  z.object({ kind: z.literal('message'), task: stored.id, text: z.string() }),
]);
export type Letter = z.infer<typeof letterSchema>;
