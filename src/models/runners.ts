import { ModelError } from './failures';
import type { Model, Models } from './model';

const VENDOR = 'runner';
/** Runners manage their own context. This only sizes what Deputy puts in a prompt. */
const CONTEXT_TOKENS = 128_000;

/** A runner is chosen and stored as a model is, under this key. */
export const runnerKey = (id: string): string => `${VENDOR}/${id}`;

/** The runner that a model's key names, if it names one. */
export const runnerIn = (key: string): string | undefined =>
  key.startsWith(runnerKey('')) ? key.slice(runnerKey('').length) : undefined;

/** All that a task can be given to. */
export async function choicesOf(models: Models): Promise<Model[]> {
  return (await Promise.all([models.list(), models.runners?.() ?? []])).flat();
}

/** A runner as one of the choices. It takes whole tasks, so it refuses a single request. */
export function asChoice({ id, name }: { id: string; name: string }): Model {
  return {
    vendor: VENDOR,
    id,
    name,
    family: id,
    maxInputTokens: CONTEXT_TOKENS,
    countTokens: async (text) => Math.ceil(text.length / 4),
    send() {
      throw new ModelError('rejected', `${name} is a runner, which takes only whole tasks. Choose a model.`);
    },
  };
}
