import * as z from 'zod';
import type { DeputyApi } from '../contract/api';
import { parseRequest } from '../contract/errors';
import { challengeReview } from '../review/challenge';
import { dismissFindings } from '../review/dismiss';
import { fixNamed } from '../review/fix';
import { toReview, waitForReview } from '../review/review';
import type { Engine } from '../tasks/engine';
import type { Engines } from '../tasks/engines';
import { toTask } from '../tasks/state/record';

const idsSchema = z.array(z.string()).min(1);
const dismissSchema = z.object({ undo: z.boolean().optional() }).optional();

/** The folder of a review or a task. */
export async function holderOfFindings(engines: Engines, source: unknown): Promise<Engine> {
  const id = parseRequest(z.string(), source, 'The review');
  const all = await engines.all();
  const holder = (): Engine | undefined =>
    all.find(({ groups }) => groups.list().some((each) => each.id === id));
  if (id.startsWith('review-') && !holder()) await Promise.all(all.map(({ tasks }) => tasks.loadHistory()));
  return holder() ?? engines.forTask(id);
}

export function findingCalls(engines: Engines): Pick<DeputyApi, 'challenge' | 'fix' | 'dismiss'> {
  return {
    challenge: async (review) => {
      const engine = await holderOfFindings(engines, review);
      return toReview(await waitForReview(engine, await challengeReview(engine, review)));
    },
    fix: async (source, findings) => {
      const ids = parseRequest(idsSchema.optional(), findings, 'The list of findings');
      return toTask(await fixNamed(await holderOfFindings(engines, source), source, ids));
    },
    dismiss: async (source, findings, options) => {
      const ids = parseRequest(idsSchema, findings, 'The list of findings');
      const wishes = parseRequest(dismissSchema, options, 'The options');
      return toReview(await dismissFindings(await holderOfFindings(engines, source), source, ids, wishes));
    },
  };
}
