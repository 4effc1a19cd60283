import { expect, onTestFinished, test } from 'vitest';
import { agentFile } from '../support/agents';
import { openWindow } from '../support/engine';
import { serveLoopback } from '../support/scripted-endpoint';
import { call } from '../support/scripted-model';

const files = agentFile('scout', { tools: ['read', 'web'] });

async function ownSite() {
  const visits: string[] = [];
  const server = await serveLoopback(({ url = '' }, response) => {
    visits.push(url);
    if (url === '/loop') return void response.writeHead(302, { location: '/loop' }).end();
    response.setHeader('content-type', 'text/html');
    response.end(
      url === '/big'
        ? 'word '.repeat(1_000_000)
        : '<script>hidden()</script><h1>Tides</h1><p>High at noon.</p>',
    );
  });
  onTestFinished(server.close);
  const fetching = (path: string) => call('web_fetch', { url: `${server.origin}${path}` });
  return { visits, fetching };
}

test('web_fetch needs allowExternal, and refuses a private address by default', async () => {
  const { visits, fetching } = await ownSite();
  const w = await openWindow({ files });
  await w.finish({ agent: 'scout' }, fetching('/'));
  expect(w.model.turns[0]!.tools).not.toContain('web_fetch');
  const [refusal] = await w.results(await w.finish({ agent: 'scout', allowExternal: true }, fetching('/')));
  expect([refusal, visits]).toEqual([expect.stringMatching(/private/), []]);
});

test('web_fetch asks with the exact address, and gives readable text of a bounded size', async () => {
  const { fetching } = await ownSite();
  const w = await openWindow({ files, settings: { approvals: 'ask', web: { allowPrivateAddresses: true } } });
  const task = await w.start(
    { agent: 'scout', allowExternal: true },
    fetching('/tides?day=1'),
    fetching('/big'),
    fetching('/loop'),
  );
  expect((await w.answer('allow')).subject).toMatch(/\/tides\?day=1$/);
  w.configure({ approvals: 'run' });
  await w.ended(task);
  const [page, big, loop] = await w.results(task);
  expect(page).toContain('High at noon.');
  expect(page).not.toMatch(/hidden|<p>/);
  expect(big!.length).toBeLessThan(41_000);
  expect(loop).toMatch(/redirect/);
});
