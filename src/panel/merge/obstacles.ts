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
  const [winner] = chain.filter(holdsScope).flatMap(({ contest }) => engine.rivals.winner(contest) ?? []);
  if (winner) {
    const text = `${winner.name}, another attempt at this, is merged`;
    return {
      section: 'needs-you',
      tone: 'warning',
      text,
      detail: 'Only one of them can land.',
      offers: [showTask(winner)],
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
  const { obstacle, alreadyMade } = preview;
  if (alreadyMade) {
    const offers = [primary('Mark as Merged', { kind: 'merge', ids })];
    return { section: 'ready', tone: 'good', text: 'Your files already have these changes', offers };
  }
  if (!obstacle) return undefined;
  const { kind, id, files, renamed } = obstacle;
  const name = ids.join() === id ? undefined : namesAmong(preview, [id]);
  const stuck = {
    section: 'needs-you',
    tone: 'bad',
    items: pathsOf(preview, files),
  } satisfies Partial<Situation>;
  const redo = offer('Redo on Present Files', { kind: 'redo', id });
  if (kind === 'conflict') {
    const offers = [primary('Resolve Conflicts', { kind: 'openConflict', ids }), redo];
    return {
      ...stuck,
      text: `${name ?? 'It'} conflicts with your edits`,
      detail: 'Nothing has been written.',
      offers,
    };
  }
  if (renamed) {
    const offers = [primary('Follow the Move', { kind: 'followRename', ids }), redo];
    const detail = 'Its edits would go to these, which are outside its scope:';
    return {
      ...stuck,
      tone: 'warning',
      text: `You moved files that ${name ?? 'it'} changes`,
      detail,
      offers,
    };
  }
  const offers = [{ ...redo, primary: true }, offer('Open Worktree', onTask('openWorktreeTerminal', id))];
  return {
    ...stuck,
    text: `${name ?? 'It'} changes files outside its scope`,
    detail: 'Nothing has been written.',
    offers,
  };
}
