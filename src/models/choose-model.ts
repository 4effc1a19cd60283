import { DeputyError } from '../contract/errors';
import { keyOf, type Model, type Models } from './model';
import { choicesOf, runnerIn } from './runners';

export interface ModelWishes {
  /** Named for this task. It must be there. */
  requested?: string;
  /** What the task that this one continues used. If it is gone, the wishes below decide. */
  earlier?: string;
  /** An agent's wishes, best first. The closest available model serves. */
  preferred?: string[];
  /** The `deputy.model` setting. */
  configured?: string;
}

const MODELS_NAMED = 20;
const NO_PREFERENCE = /^(inherit|default|)$/i;

/** Before models were stored with their vendor, an id that several vendors list meant this one's. */
const USUAL_VENDOR = 'copilot';

export async function chooseModel(
  models: Models,
  { requested, earlier, preferred = [], configured }: ModelWishes,
): Promise<{ model: Model; notice?: string }> {
  // A runner never gives way to a model: its absence has a way out of its own.
  const runner = runnerIn(requested ?? earlier ?? '');
  if (runner && models.runner) return { model: await models.runner(runner) };
  const available = await models.list();
  const runners = async (): Promise<Model[]> => (await models.runners?.()) ?? [];
  const find = async (name: string): Promise<Model | undefined> =>
    named(available, name) ?? (await models.find?.(name)) ?? named(await runners(), name);
  const demand = async (name: string, origin: string): Promise<Model> =>
    (await find(name)) ??
    (runnerIn(name) ? await models.runner?.(runnerIn(name) ?? '') : undefined) ??
    refuse(await choicesOf(models), `The model "${name}"${origin} is not available.`);
  if (requested) return { model: await demand(requested, '') };
  const same = earlier && (await find(earlier));
  if (same) return { model: same };

  const wishes = preferred.filter((wish) => !NO_PREFERENCE.test(wish.trim()));
  const offered = wishes.some(runnerIn) ? await runners() : [];
  const wished = wishes
    .map((wish) =>
      runnerIn(wish) ? named(offered, wish) : (named(available, wish) ?? closest(available, wish)),
    )
    .find(Boolean);
  // Another model may cost more or send the code elsewhere, so a missing default is never replaced unasked.
  const model =
    wished ??
    (configured
      ? await demand(configured, ', which deputy.model names,')
      : (available[0] ?? refuse(await runners(), 'No language model is available.')));
  const missed = [...(earlier ? [earlier] : []), ...(wished ? [] : wishes)];
  if (missed.length === 0) return { model };
  return { model, notice: `No available model matches ${missed.join(' or ')}, so ${model.name} is used.` };
}

function refuse(available: Model[], cause: string): never {
  const names = available.slice(0, MODELS_NAMED).map(keyOf).join(', ');
  throw new DeputyError(
    'no-model',
    names
      ? `${cause} Run "Deputy: Change Model", or name one of ${names}.`
      : 'No language model that can call tools is available. Sign in to a model provider such as GitHub Copilot, or run "Deputy: Connect a Model".',
  );
}

/** By vendor and id, else by id, else by any other name that it goes by. */
export function named(available: Model[], name: string): Model | undefined {
  const wanted = name.trim().toLowerCase();
  const spellings = (model: Model): string[] =>
    [model.id, keyOf(model), model.name, `${model.name} (${model.vendor})`, model.family].map((spelling) =>
      spelling.toLowerCase(),
    );
  const matches = [
    available.filter((model) => keyOf(model) === name),
    available.filter((model) => model.id === name),
    available.filter((model) => spellings(model).includes(wanted)),
  ].find((found) => found.length > 0);
  return matches?.find(({ vendor }) => vendor === USUAL_VENDOR) ?? matches?.[0];
}

/** Has every word of the wish and the fewest others; of two versions, the later. */
function closest(available: Model[], wish: string): Model | undefined {
  const wanted = wordsOf(wish.split('(')[0] ?? '');
  if (wanted.length === 0) return undefined;
  return available
    .map((model) => ({ model, words: new Set(wordsOf(`${model.id} ${model.name} ${model.family}`)) }))
    .filter(({ words }) => wanted.every((word) => words.has(word)))
    .sort(
      (a, b) => a.words.size - b.words.size || b.model.id.localeCompare(a.model.id, 'en', { numeric: true }),
    )[0]?.model;
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\p{L}+|\d+(\.\d+)*\p{L}*/gu) ?? [];
}
