import assert from 'node:assert/strict';
import type { DeputyApi } from '../../src/contract/api';
import { agentFile } from '../support/agents';
import { call, report, steps } from '../support/scripted-model';
import { configure, deputy, repository, script, test } from './harness';

test('each folder has its own agents, scopes and merges', async () => {
  const api = await deputy<DeputyApi>();
  repository(1).write(agentFile('local'));
  await script(steps(call('write_file', { path: 'a.txt', content: 'a' }), report('Done.')));
  await configure({ 'deputy.verify.commands': ['true'] });
  const request = { description: 'Add a', prompt: 'Add a.', scope: ['a.txt'] };
  await assert.rejects(api.delegate({ ...request, agent: 'local', folder: 'first' }), {
    code: 'unknown-agent',
  });
  const first = await api.delegate(request);
  const second = await api.delegate({ ...request, agent: 'local', folder: repository(1).root });
  await api.wait();
  assert.ok((await api.agents()).some(({ id }) => id === 'local'));
  await assert.rejects(api.verify([first.id, second.id]), /folder|repositor/);

  await api.verify([second.id]);
  await api.merge([second.id]);
  assert.deepEqual([repository(0).has('a.txt'), repository(1).has('a.txt')], [false, true]);
  await api.undoMerge();
  assert.equal(repository(1).has('a.txt'), false);
});
