import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import type { PlanGroup } from '../../src/contract/group';
import { Journal } from '../../src/store/journal';
import { journalFile, Ledger } from '../../src/tasks/state/ledger';
import { projection } from '../../src/tasks/state/projection';
import type { TaskRecord } from '../../src/tasks/state/record';
import type { State } from '../../src/tasks/state/state';
import { checks, gate, openWindow, read, write } from '../support/engine';
import { UserRepository } from '../support/repository';
import {
  buildActor,
  buildReleasedActor,
  hasNamespaces,
  hasRelease,
  request,
  startActor,
  writes,
} from './actors';

const PLAN: PlanGroup = {
  ...{ kind: 'plan', id: 'plan', title: 'A plan', createdAt: 1, objective: 'Do it.', state: 'draft' },
  ...{ steps: [], tasks: {}, done: {}, notices: [] },
};

type Starred = { type: 'starred'; id: string };

/** A later Deputy, whose one more event puts a star on a task or a group. Its checkpoints leave out what is settled. */
function openLater(stateDir: string) {
  return Journal.open<State, { type: string }>(journalFile(stateDir), {
    ...projection,
    reader: 'later',
    parse: (event) => (event.type === 'starred' ? event : projection.parse(event)),
    apply(state, event) {
      if (event.type !== 'starred') return projection.apply(state, event as never);
      const { id } = event as Starred;
      Object.assign(state.tasks.get(id) ?? state.groups.get(id)!.group, { starred: true });
    },
    save: (state) =>
      projection.save({
        ...state,
        tasks: new Map([...state.tasks].filter(([id]) => state.unsettled.has(id))),
      }),
  });
}

/** Stars these, and writes enough for every reader to make a checkpoint. */
async function star(stateDir: string, ...ids: string[]) {
  const later = await openLater(stateDir);
  later.append(() => ids.map((id) => ({ type: 'starred', id, padding: '.'.repeat(300_000) })));
  await later.close();
}

async function expectStars(stateDir: string, task: string) {
  const { state } = await openLater(stateDir);
  expect(state.tasks.get(task)).toMatchObject({ starred: true, disposition: 'open' });
  expect(state.groups.get('plan')!.group).toMatchObject({ starred: true, title: 'Renamed' });
}

test('what a later Deputy recorded survives all that this one writes', async () => {
  const first = await openWindow();
  const { stateDir } = first.engine.repository;
  const { id } = await first.edit({ a: 'a' });
  await first.engine.gate.discard(id);
  await first.engine.groups.save(PLAN);
  await first.engines.dispose();
  await star(stateDir, id, 'plan');

  const w = await first.reload();
  await w.engine.gate.restore(id);
  await w.engine.groups.update('plan', (plan) => ({ ...plan, title: 'Renamed' }));
  await w.engines.dispose();
  expect(w.notices).toEqual([]);
  expect(readdirSync(stateDir).filter((name) => name.includes('checkpoint'))).toHaveLength(2);
  await expectStars(stateDir, id);
});

describe.runIf(hasRelease)('with the first release, built from the history,', () => {
  let released: string;
  beforeAll(async () => void (released = await buildReleasedActor()));

  test('each merges what the other made, and nothing newer is lost', async () => {
    const w = await openWindow({ settings: checks('true') });
    const { repository, engine } = w;
    const { stateDir } = engine.repository;
    const [open, discarded] = [await w.edit({ a: 'a' }), await w.edit({ b: 'b' })];
    await engine.gate.discard(discarded.id);
    await engine.groups.save(PLAN);
    await star(stateDir, discarded.id, 'plan');
    const held = gate();
    const running = await w.start({ scope: ['c'] }, write('c', 'c'), held.round);
    await held.reached;

    const old = startActor(released, repository);
    await old.call('restore', discarded.id);
    await old.call('saveGroup', { ...PLAN, title: 'Renamed' });
    await expect(old.call('delegate', request(['c']))).rejects.toMatchObject({ code: 'scope-overlap' });
    const theirs = await old.call('delegate', request(['d'], writes('d')));
    await old.call('wait', [theirs.id]);
    await old.call('verifyAndMerge', [open.id]);
    const answer = await w.finish({ agent: 'explorer' }, read('README.md'));
    const continued = await old.call('followUp', answer.id, 'Go on.');
    expect(await old.call('wait', [continued.id])).toMatchObject([{ progress: { status: 'completed' } }]);
    expect(await old.call('heard')).toContain('A project.');
    expect((await w.ended(await engine.runs.followUp(continued.id, 'And on.'))).status).toBe('completed');
    await old.call('cleanUp');
    await expectStars(stateDir, discarded.id);

    held.open();
    expect((await w.ended(running)).status).toBe('completed');
    await engine.gate.undo();
    repository.git('gc', '-q', '--prune=now');
    expect((await w.land(open, discarded, running, theirs)).files).toEqual(['a', 'b', 'c', 'd']);
    await old.call('undoMerge');
    await old.call('close');
    expect([repository.has('a'), old.output.stderr, w.notices]).toEqual([false, '', []]);
    expect(readdirSync(stateDir)).toContain('journal.jsonl.checkpoint');
    const ledger = await Ledger.open(stateDir);
    expect([ledger.unsettled().length, ledger.problems]).toEqual([4, []]);
  });

  test.runIf(hasNamespaces)('its running task is left alone from another network namespace', async () => {
    const repository = UserRepository.create();
    const other = startActor(await buildActor(), repository, { apart: true });
    const old = startActor(released, repository);
    const { id } = await old.call<TaskRecord>('delegate', request(['a'], writes('a'), 'hold'));
    await other.call('upkeep.recover');
    await expect
      .poll(() => old.call('release').then(() => other.call('tasks.find', id)))
      .toMatchObject({
        progress: { status: 'completed' },
      });
  });

  test.runIf(hasNamespaces)('a task that it takes for dead stops, and keeps its edits', async () => {
    const w = await openWindow({ settings: checks('true') });
    const held = gate();
    const task = await w.start({ scope: ['a'] }, write('a', 'a'), held.round);
    await held.reached;
    await startActor(released, w.repository, { apart: true }).call('open');
    expect(await w.ended(task)).toMatchObject({ status: 'interrupted', changedFiles: ['a'] });
    await expect.poll(() => w.engine.tasks.runsHere(task.id)).toBe(false);
    expect((await w.land(task)).files).toEqual(['a']);
  });
});
