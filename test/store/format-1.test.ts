import { cpSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { toTask } from '../../src/tasks/state/record';
import { checks, openWindow } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';

const FIXTURE = resolve('test/fixtures/format-1');
const WRITTEN = Date.UTC(2026, 11, 27);

/** What a user of the first release has on disk, opened so many days later. */
async function openFixture(daysLater: number) {
  vi.useFakeTimers({ toFake: ['Date'], now: WRITTEN + daysLater * 86_400_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const repository = new UserRepository(scratchFolder());
  repository.git('init', '-q');
  repository.git('fetch', '-q', '--update-head-ok', `${FIXTURE}/repository.bundle`, 'refs/*:refs/*');
  repository.git('reset', '-q', '--hard');
  repository.write({ 'merged.txt': 'merged\n' });
  cpSync(`${FIXTURE}/deputy`, repository.path('.git/deputy'), { recursive: true });
  const journal = '.git/deputy/journal.jsonl';
  repository.write({ [journal]: repository.read(journal).replaceAll('{{home}}', scratchFolder()) });
  const w = await openWindow({ repository, settings: checks('true') });
  await w.engine.idle();
  return {
    ...w,
    named: (description: string) =>
      w.engine.tasks.list().find(({ request }) => request.description === description)!,
  };
}

test('state of format 1 opens whole, and all of it can still be acted on', async () => {
  const { engine, repository, named, land, results, notices } = await openFixture(1);
  expect(engine.tasks.list().map(toTask)).toMatchObject([
    {
      description: 'Question',
      status: 'completed',
      summary: 'An answer.',
      findings: [{ evidence: 'confirmed' }],
    },
    { description: 'Merged', disposition: 'merged' },
    { description: 'Discarded', disposition: 'discarded' },
    { description: 'Open', disposition: 'open', changedFiles: ['open.txt'] },
    { description: 'Cut short', status: 'interrupted', changedFiles: ['cut.txt'] },
    { description: 'Message: Hello.', status: 'completed' },
  ]);
  expect(await results(named('Question'))).toContain('1\tA project.');
  expect(engine.gate.lastVerification([named('Open').id])!.result).toBe('passed');
  expect(engine.groups.list()).toMatchObject([
    { kind: 'plan', state: 'draft', steps: [{ route: 'delegate' }] },
  ]);
  expect(engine.peers.list()).toMatchObject([
    { agent: 'reviewer', messages: [{ text: 'Hello.' }, { kind: 'result' }] },
  ]);

  await engine.gate.undo();
  await engine.gate.restore(named('Discarded').id);
  expect((await land(named('Open'), named('Discarded'), named('Cut short'))).files).toEqual([
    'cut.txt',
    'discarded.txt',
    'open.txt',
  ]);
  expect([repository.has('merged.txt'), notices]).toEqual([false, []]);
});

test('after 30 days settled snapshots are let go, and open results are not', async () => {
  const { engine, repository, named, land } = await openFixture(31);
  await expect(engine.gate.restore(named('Discarded').id)).rejects.toThrow(/30 days/);
  expect(repository.git('for-each-ref', `refs/deputy/tasks/${named('Discarded').id}`)).toBe('');
  repository.git('gc', '-q', '--prune=now');
  expect((await land(named('Open'))).files).toEqual(['open.txt']);

  repository.git('update-ref', 'refs/deputy/of-a-later-deputy/pin', 'HEAD');
  vi.setSystemTime(Date.now() + 3_650 * 86_400_000);
  await engine.upkeep.cleanUp();
  expect(repository.git('for-each-ref', 'refs/deputy/of-a-later-deputy')).not.toBe('');
});
