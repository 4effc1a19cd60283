import type { Subscription } from '../contract/events';
import type { Engine } from '../tasks/engine';
import type { Engines } from '../tasks/engines';

/** Attaches to the engines that are open and to each that opens later, without opening any. */
export function withEachEngine(engines: Engines, attach: (engine: Engine) => Subscription): Subscription {
  const subscriptions = engines.opened().map(attach);
  subscriptions.push(engines.onDidOpen((engine) => subscriptions.push(attach(engine))));
  return { dispose: () => subscriptions.forEach((subscription) => subscription.dispose()) };
}
