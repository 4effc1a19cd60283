import { count, listed, size } from '../../contract/wording';
import type { Engine } from '../../tasks/engine';
import type { MergeResult } from '../../tasks/merge/merges';
import { hasChanges } from '../../tasks/state/record';
import type { Desk } from '../desk';
import { offer, primary } from '../offers';
import type { EngineAction } from '../protocol/actions';
import type { Reply } from '../protocol/messages';
import { wantedCommands } from '../setup';

type Merging = Extract<EngineAction, { kind: 'merge' | 'verifyAndMerge' }>;

function landed({ files, commits, warnings }: MergeResult): Reply {
  const committed = commits.length > 0 ? `, in ${count(commits.length, 'commit')}` : '';
  return {
    note: {
      tone: warnings.length > 0 ? 'warning' : 'merged',
      text:
        files.length > 0
          ? `Merged ${count(files.length, 'file')}${committed}.`
          : 'Marked as merged. Nothing was written.',
      detail: warnings.join(' ') || undefined,
    },
  };
}

export async function merge(
  engine: Engine,
  desk: Desk,
  { kind, ids, save, ...options }: Merging,
): Promise<Reply> {
  if (save) await desk.saveFiles(engine, save);
  return landed(
    await (kind === 'merge' ? engine.gate.merge(ids, options) : engine.gate.verifyAndMerge(ids, options)),
  );
}

export async function undoMerge(engine: Engine): Promise<Reply> {
  const { files, warnings } = await engine.gate.undo();
  const where = files.length > 0 ? ` in ${count(files.length, 'file')}` : '';
  return {
    note: {
      tone: warnings.length > 0 ? 'warning' : 'good',
      text: `The merge is undone${where}, and its tasks are open again.`,
      detail: warnings.join(' ') || undefined,
    },
  };
}

export async function discard(engine: Engine, id: string, confirmed = false): Promise<Reply> {
  const task = await engine.tasks.resolve(id);
  const dependants = hasChanges(task) ? engine.tasks.dependants(task.id).map(({ name }) => name) : [];
  if (dependants.length === 0 || confirmed) return engine.gate.discard(id).then(() => ({}));
  const text = `${listed(dependants)} cannot merge without ${task.name}.`;
  return {
    refused: true,
    note: {
      tone: 'warning',
      text,
      offers: [primary('Discard Anyway', { kind: 'discard', id, confirmed: true })],
    },
  };
}

export async function cleanUp(engine: Engine): Promise<Reply> {
  const { freed, kept } = await engine.upkeep.cleanUp();
  const items = kept.map(({ path, reason }) => `Kept ${path}: ${reason}`);
  return {
    note: {
      tone: 'good',
      text: freed > 0 ? `Freed ${size(freed)}.` : 'There was nothing to clean up.',
      items,
    },
  };
}

/** The user has just read these commands and chosen them, so they are not asked about them again. */
export async function adoptChecks(engine: Engine, desk: Desk): Promise<Reply> {
  const commands = await wantedCommands(engine);
  await engine.approvals.rememberSteps('checks', commands.checks);
  await engine.approvals.rememberSteps('setup', commands.setup);
  await desk.saveCommands(engine, commands);
  const change = offer('Change Them', { kind: 'windowCommand', command: 'checkSettings' });
  return {
    note: { tone: 'good', text: "The checks are saved in this folder's settings.", offers: [change] },
  };
}
