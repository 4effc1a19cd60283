import { ModelError } from '../models/failures';
import { keyOf, textsOf, type Model } from '../models/model';
import { runnerIn } from '../models/runners';
import type { Engine } from '../tasks/engine';
import { endingOf } from '../tasks/state/record';

const PATIENCE_MS = 3_600_000;

/** A runner takes only whole tasks, so each question to one is a read-only task whose summary is the answer. */
export function answering(engine: Engine, model: Model): Model {
  if (!runnerIn(keyOf(model))) return model;
  return {
    ...model,
    patienceMs: PATIENCE_MS,
    async *send({ messages, tools: [tool] }, signal, onAccepted) {
      const format = `Change nothing. There is no tool ${tool?.name}: put its input, as JSON and with no other text, in the summary of your report. Its schema is ${JSON.stringify(tool?.inputSchema)}`;
      const prompt = [...messages.flatMap(textsOf), format].join('\n\n');
      const request = { description: 'Split an objective into steps', prompt, agent: 'explorer' };
      const { id } = await engine.runs.delegate({ ...request, model: keyOf(model) });
      onAccepted?.();
      await engine.tasks.wait([id], { signal }).finally(() => signal.aborted && engine.runs.cancel(id));
      const { report, error = 'It was stopped.' } = endingOf(await engine.tasks.resolve(id)) ?? {};
      if (!report) throw new ModelError('rejected', error);
      yield { kind: 'answer', answer: { blocks: [{ kind: 'text', text: report.summary }], stop: 'end' } };
    },
  };
}
