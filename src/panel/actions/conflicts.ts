import { DeputyError } from '../../contract/errors';
import { toFolderPath } from '../../git/core/paths';
import type { Engine } from '../../tasks/engine';
import type { Desk } from '../desk';
import { offer, primary } from '../offers';
import type { EngineAction } from '../protocol/actions';
import type { Reply } from '../protocol/messages';

type Settling = Extract<EngineAction, { kind: 'settleConflict' }>;

/** Opens the first file that conflicts. One that cannot be combined is settled by choosing a side. */
export async function openConflict(engine: Engine, desk: Desk, ids: string[]): Promise<Reply> {
  const [file, ...others] = await engine.gate.conflicts(ids);
  if (!file) throw new DeputyError('conflict', 'No file is left that could be combined by hand.');
  const keeping = (keep: Settling['keep']): Settling => {
    return { kind: 'settleConflict', ids, path: file.path, stamp: file.stamp, keep };
  };
  const path = toFolderPath(engine.repository.prefix, file.path);
  const text = others.length > 0 ? `${path}, the first of ${others.length + 1} files` : path;
  const sides = [offer('Keep Mine', keeping('mine')), offer("Keep the Agent's", keeping('theirs'))];
  if (!file.merged) {
    const deleter = !file.ours ? 'You' : !file.theirs && 'The agent';
    const detail = `${deleter ? `${deleter} deleted it` : 'It is binary'}, so the two versions cannot be combined.`;
    return { note: { tone: 'asking', text, detail, offers: sides } };
  }
  await desk.mergeView.open(engine, file, keeping('combined'));
  const detail =
    'Combine the edits in the merge editor. The result is verified before it reaches your own file.';
  return {
    note: {
      tone: 'asking',
      text,
      detail,
      offers: [primary('Complete Merge', keeping('combined')), ...sides],
    },
  };
}

export async function settleConflict(engine: Engine, desk: Desk, action: Settling): Promise<Reply> {
  const { ids, path, stamp, keep } = action;
  const file = (await engine.gate.conflicts(ids)).find((each) => each.path === path && each.stamp === stamp);
  if (!file) {
    const offers = [primary('Resolve Conflicts', { kind: 'openConflict', ids })];
    return {
      refused: true,
      note: { tone: 'warning', text: `${path} has changed since you opened its conflict.`, offers },
    };
  }
  const side = (keep === 'mine' ? file.ours : file.theirs) ?? null;
  const content = keep === 'combined' ? await desk.mergeView.complete(file) : side;
  if (content === undefined) return { ...(await openConflict(engine, desk, ids)), refused: true };
  const verdict = await engine.gate.resolveConflicts(ids, [{ path, stamp, content }]);
  await desk.mergeView.forget(file);
  if (!verdict)
    return { note: { tone: 'good', text: 'None of its changes is left, so there is nothing to merge.' } };
  return verdict.result === 'conflict' ? openConflict(engine, desk, ids) : {};
}
