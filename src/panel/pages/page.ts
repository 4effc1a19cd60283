import type { Engine } from '../../tasks/engine';
import { isMergeable } from '../../tasks/state/record';
import type { Board } from '../board';
import type { Desk } from '../desk';
import { followingTheCode } from '../findings';
import type { Page } from '../protocol/actions';
import type { MergePage, PageView } from '../protocol/pages';
import { rivalsPage } from '../rivals/page';
import { peerRow, taskRow } from '../rows';
import { merged } from '../situation/ending';
import { planPage, resultsOf } from './plan-page';
import { reviewPage } from './review-page';
import { filesToLand, taskPage } from './task-page';

const MISSING: PageView = { kind: 'missing', reason: 'This is not on record in this folder.' };

function mergePage({ engine, outlooks }: Board, ids: string[]): MergePage {
  const tasks = ids.flatMap((id) => engine.tasks.latest(id) ?? []);
  const landed = tasks.find((task) => task.disposition === 'merged');
  return {
    kind: 'merge',
    tasks: tasks.map((task) => taskRow(engine, task, outlooks)),
    files: filesToLand(engine, tasks),
    outcome: landed && !tasks.some(isMergeable) ? merged(engine, landed) : undefined,
  };
}

export async function viewOf(board: Board, desk: Desk, page: Page): Promise<PageView | undefined> {
  const { engine } = board;
  switch (page.kind) {
    case 'list':
      return undefined;
    case 'merge':
      return mergePage(board, page.ids);
    case 'rivals':
      if (engine.rivals.in(page.id).length === 0) await engine.tasks.loadHistory();
      return rivalsPage(board, page.id) ?? MISSING;
    case 'task': {
      const task = engine.tasks.find(page.id) ?? (await engine.tasks.resolve(page.id).catch(() => undefined));
      if (!task) return MISSING;
      return followingTheCode(engine, desk, task.id, await taskPage(board, task, desk.comments(task.id)));
    }
    case 'group': {
      if (!engine.groups.find(page.id)) await engine.tasks.loadHistory();
      const group = engine.groups.find(page.id);
      if (!group) return MISSING;
      if (group.kind === 'plan') return planPage(engine, group);
      return followingTheCode(engine, desk, group.id, await reviewPage(engine, group));
    }
    case 'peer': {
      const peer = engine.peers.list().find(({ id }) => id === page.id);
      if (!peer) return MISSING;
      const { tone, state } = peerRow(peer);
      return { kind: 'peer', ...peer, tone, state };
    }
  }
}

/** The results whose merge step a page shows. */
export function resultsOn(engine: Engine, page: Page): string[] {
  if (page.kind === 'group') {
    const group = engine.groups.find(page.id);
    return group?.kind === 'plan' ? resultsOf(engine, group) : [];
  }
  const named = page.kind === 'merge' ? page.ids.map((id) => engine.tasks.latest(id)) : [];
  const tasks = page.kind === 'task' ? [engine.tasks.find(page.id)] : named;
  return tasks.flatMap((task) => (task && isMergeable(task) ? task.id : []));
}
