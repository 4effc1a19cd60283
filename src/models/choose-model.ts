import { DeputyError } from '../contract/errors';
import type { Model, Models } from './model';

export interface ModelWishes {
  /** Named for this task. It must be there. */
  requested?: string;
  /** An agent's wishes, best first. The closest available model serves. */
  preferred?: string[];
  /** The `deputy.model` setting. */
  configured?: string;
}

const MODELS_NAMED = 20;
const NO_PREFERENCE = /^(inherit|default|)$/i;

export async function chooseModel(
  models: Models,
  { requested, preferred = [], configured }: ModelWishes,
): Promise<{ model: Model; notice?: string }> {
  const available = await models.list();
  const [first] = available;
  if (!first) {
    throw new DeputyError(
      'no-model',
      'No language model that can call tools is available. Sign in to a model provider such as GitHub Copilot, or run "Deputy: Connect a Model".',
    );
  }
  if (requested) return { model: requireModel(available, requested, '') };

  const wishes = preferred.filter((wish) => !NO_PREFERENCE.test(wish.trim()));
  for (const wish of wishes) {
    const model = named(available, wish) ?? closest(available, wish);
    if (model) return { model };
  }
  // Another model may cost more or send the code elsewhere, so a missing default is never replaced unasked.
  const model = configured ? requireModel(available, configured, ', which deputy.model names,') : first;
  if (wishes.length === 0) return { model };
  return { model, notice: `No available model matches ${wishes.join(' or ')}, so ${model.name} is used.` };
}

function requireModel(available: Model[], name: string, origin: string): Model {
  const model = named(available, name);
  if (model) return model;
  const ids = available.slice(0, MODELS_NAMED).map((each) => each.id);
  throw new DeputyError(
    'no-model',
    `The model "${name}"${origin} is not available. Run "Deputy: Change Model", or name one of ${ids.join(', ')}.`,
  );
}

function named(available: Model[], name: string): Model | undefined {
  const wanted = name.trim().toLowerCase();
  const spellings = (model: Model): string[] =>
    [
      model.id,
      `${model.vendor}/${model.id}`,
      model.name,
      `${model.name} (${model.vendor})`,
      model.family,
    ].map((spelling) => spelling.toLowerCase());
  return (
    available.find((model) => model.id === name) ??
    available.find((model) => spellings(model).includes(wanted))
  );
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
