import { listed } from '../../contract/wording';
import type { Engine } from '../../tasks/engine';
import type { MergePreview } from '../../tasks/merge/merge-preview';
import { hasChanges, hasEnded, holdsScope } from '../../tasks/state/record';
import { offer, onTask, primary, restoring, showTask } from '../offers';
import type { Situation } from '../protocol/overview';
import { namesAmong, pathsOf } from './facts';

/** What another task puts in the way. */
export function heldUp(engine: Engine, ids: string[]): Situation | undefined {
  const chain = engine.tasks.withPredecessors(ids);
  const dropped = chain.find((task) => task.disposition === 'discarded' && hasChanges(task));
  if (dropped) {
    const offers = [{ ...restoring(`Restore ${dropped.name}`, dropped), primary: true }];
    return {
      section: 'needs-you',
      tone: 'bad',
      text: `Builds on ${dropped.name}, which was discarded`,
      offers,
    };
  }
  const working = chain.find((task) => !hasEnded(task));
  if (working) {
    return {
      section: 'running',
      tone: 'idle',
      text: `Waiting for ${working.name}`,
      offers: [showTask(working)],
    };
  }
  const holders = [...new Set(chain.filter(holdsScope).flatMap(({ id }) => engine.tasks.waitingBehind(id)))];
  if (holders.length === 0) return undefined;
  return {
    section: 'needs-you',
    tone: 'warning',
    text: `Waits behind ${listed(holders.map(({ name }) => name))}`,
    detail: 'Its scope was taken meanwhile, and is free again once that work is merged or discarded.',
    offers: holders.map(showTask),
  };
}

/** What the user's files put in the way. */
export function blocked(preview: MergePreview, ids: string[]): Situation | undefined {
  const { obstacle, files } = preview;
  if (!obstacle) {
    if (files.length > 0) return undefined;
    const detail = 'There is nothing left to write.';
    return {
      section: 'needs-you',
      tone: 'idle',
      text: 'Your files already have this change',
      detail,
      offers: [],
    };
  }
  const { kind, id } = obstacle;
  const subject = ids.join() === id ? 'It' : namesAmong(preview, [id]);
  const fault = kind === 'conflict' ? 'conflicts with your edits' : 'changes files outside its scope';
  return {
    section: 'needs-you',
    tone: 'bad',
    text: `${subject} ${fault}`,
    detail: 'Nothing has been written.',
    items: pathsOf(preview, obstacle.files),
    offers: [
      primary('Redo on Present Files', { kind: 'redo', id }),
      offer('Open Worktree', onTask('openWorktreeTerminal', id)),
    ],
  };
}
