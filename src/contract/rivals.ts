import * as z from 'zod';
import { LIMITS } from './limits';
import type { Verdict } from './task';

const name = z.string().min(1).max(500).optional();
const HOW_MANY = `Name ${LIMITS.fewestRivals} to ${LIMITS.mostRivals} attempts`;

/** How one attempt differs from the request that they all share. */
export const rivalSchema = z.strictObject({ model: name, runner: name, agent: name });
export type Rival = z.infer<typeof rivalSchema>;

export const rivalsSchema = z
  .array(rivalSchema)
  .refine(({ length }) => length >= LIMITS.fewestRivals && length <= LIMITS.mostRivals, HOW_MANY);

export interface Ranked {
  id: string;
  verdict: Verdict;
  reasons: string[];
}
