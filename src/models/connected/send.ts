import { PassThrough } from 'node:stream';
import type { Answer, StreamEvent } from '../model';
import type { Exchange } from './exchange';
import { askLibrary } from './library/ask';
import { askOllama, QUICK_SHOW_MS, showOllamaModel } from './ollama';
import type { Profile } from './profile';
import { COMPATIBLE } from './providers';

/** The events of one request, in the format that the model's server speaks. */
export async function* eventsOf({ signal, ...rest }: Omit<Exchange, 'emit'>): AsyncIterable<StreamEvent> {
  const events = new PassThrough({ objectMode: true });
  const hangUp = new AbortController();
  ask({
    ...rest,
    signal: AbortSignal.any([signal, hangUp.signal]),
    emit: (event) => void events.write(event),
  }).then(
    (answer) => events.end({ kind: 'answer', answer }),
    (error: Error) => events.destroy(error),
  );
  try {
    yield* events;
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    hangUp.abort();
  }
}

/** The compatible addresses that turned out to be Ollama's, where a long conversation would be cut in silence. */
const ollamas = new Set<string>();

async function ask(exchange: Exchange): Promise<Answer> {
  const { profile, key } = exchange;
  const isOllama = (): boolean => profile.format === 'ollama' || ollamas.has(profile.route.address);
  if (isOllama()) return askOllama(exchange);

  let isChecked = profile.route.provider.id !== COMPATIBLE;
  try {
    return await askLibrary(exchange, async (fingerprint) => {
      if (isChecked || fingerprint !== 'fp_ollama') return;
      isChecked = true;
      if (!(await hasOllamaApi(profile, key))) return;
      ollamas.add(profile.route.address);
      throw new Error("Ollama's own API takes over.");
    });
  } catch (error) {
    if (isOllama()) return askOllama(exchange);
    throw error;
  }
}

/** A proxy passes Ollama's fingerprint on, but not its API. */
function hasOllamaApi({ route, model }: Profile, key: string | undefined): Promise<boolean> {
  return showOllamaModel(route, key, model, QUICK_SHOW_MS).then(
    () => true,
    () => false,
  );
}
