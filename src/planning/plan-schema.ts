import * as z from 'zod';
import { DeputyError, messageOf, parseRequest } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { promptSchema } from '../contract/task';
import type { Step } from '../contract/task';
import { withoutNulls } from '../models/input-schema';

const id = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string().trim().min(1).max(100),
);
const route = z.preprocess(
  (value) => (typeof value === 'string' ? value.trim().toLowerCase() : value),
  z.enum(['delegate', 'direct', 'terminal', 'clarify']),
);

function listOf<Item extends z.ZodType>(item: Item, most: number): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (value === '' ? [] : [value].flat()), z.array(item).max(most)).default([]);
}

// Strict, because a misspelt "after" or "scope" that was passed over would change what runs.
const stepSchema = z.strictObject({
  id: id.describe('Short and unique, such as "find-callers".'),
  description: z.string().trim().min(1).max(LIMITS.descriptionCharacters).describe('A short label.'),
  route,
  prompt: promptSchema.describe(
    'delegate: all that the child will know of its job. direct: what the user should do. terminal: the exact command. clarify: the question.',
  ),
  agent: z.string().trim().max(500).optional().describe('For a delegated step, the id of an agent.'),
  scope: listOf(z.string(), LIMITS.scopePatterns).describe(
    'The paths or globs that it may change. Empty for research.',
  ),
  after: listOf(id, LIMITS.planSteps).describe('The ids of the steps that it depends on.'),
  verify: z.string().max(2_000).optional().describe('How to tell that the step succeeded.'),
});

const stepsOf = <Item extends z.ZodType>(step: Item): z.ZodArray<Item> =>
  z
    .array(step)
    .min(1, 'A plan needs at least one step')
    .max(
      LIMITS.planSteps,
      `A plan has at most ${LIMITS.planSteps} steps. Join some, or plan a part at a time`,
    );

/** What a planner submits. */
export const planSchema = z.object({ steps: stepsOf(stepSchema) });

export type ProposedStep = Omit<Step, 'corrections'>;

/** A plan that has been through the gate may be read again. Its notes are made anew. */
const storedPlanSchema = z.object({
  steps: stepsOf(stepSchema.extend({ corrections: z.array(z.string()).optional() })),
});

function parseJson(text: string): unknown {
  if (Buffer.byteLength(text) > LIMITS.planBytes) {
    throw new DeputyError(
      'limit-exceeded',
      `A plan is at most ${LIMITS.planBytes / 2 ** 20} MB. Shorten its prompts.`,
    );
  }
  try {
    return JSON.parse(text.trimStart());
  } catch (error) {
    throw new DeputyError(
      'invalid-request',
      `The plan is not JSON, which allows no comments or trailing commas. ${messageOf(error)}`,
    );
  }
}

/** Reads `{"steps": [...]}` or a bare list of steps, as a value or as JSON text. */
export function readPlan(input: unknown): ProposedStep[] {
  const value = typeof input === 'string' ? parseJson(input) : input;
  const plan = withoutNulls(Array.isArray(value) ? { steps: value } : value);
  return parseRequest(storedPlanSchema, plan, 'The plan').steps.map(({ corrections, ...step }) => step);
}
