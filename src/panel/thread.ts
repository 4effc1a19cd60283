import type { Engine } from '../tasks/engine';
import type { TaskRecord } from '../tasks/state/record';

/** The tasks whose conversation this one continues, oldest first. */
export async function earlierIn(engine: Engine, { follows }: TaskRecord): Promise<TaskRecord[]> {
  if (!follows) return [];
  const earlier = engine.tasks.find(follows) ?? (await engine.tasks.resolve(follows).catch(() => undefined));
  return earlier ? [...(await earlierIn(engine, earlier)), earlier] : [];
}
