import { createHash } from 'node:crypto';
import * as z from 'zod';
import { version } from '../../../package.json';
import type { Projection } from '../../store/journal-reader';
import { EVENTS } from './events';
import type { JournalEvent } from './events';
import { applyEvent, emptyState } from './state';
import type { State } from './state';
import { loadWorkingSet, saveWorkingSet } from './working-set';

const SCHEMAS = new Map<string, z.ZodType>(EVENTS.map((schema) => [schema.shape.type.value, schema]));
const VOCABULARY = [
  Object.keys(emptyState()),
  ...EVENTS.map(({ shape }) => [shape.type.value, ...Object.keys(shape)]),
].join(';');

/** The event is kept as it was written, so fields that this Deputy does not know survive a restatement. */
function parse(event: { type: string }): JournalEvent | undefined {
  const parsed = SCHEMAS.get(event.type)?.safeParse(event);
  if (parsed?.error) throw new Error(z.prettifyError(parsed.error).replaceAll(/\s+/g, ' '));
  return parsed && (event as JournalEvent);
}

/** An older Deputy restates a record without what it does not understand, so the journal's own is needed. */
function needsHistory({ tasks, groups }: State, event: JournalEvent): boolean {
  if (event.type === 'task-recalled') return !tasks.has(event.task.id);
  return event.type === 'group-saved' && !groups.has(event.group.id) && !event.changed?.includes('id');
}

/** How this Deputy reads the journal. */
export const projection: Projection<State, JournalEvent> = {
  reader: `${version}-${createHash('sha256').update(VOCABULARY).digest('hex').slice(0, 8)}`,
  parse,
  empty: emptyState,
  apply: applyEvent,
  needsHistory,
  save: saveWorkingSet,
  load: loadWorkingSet,
};
