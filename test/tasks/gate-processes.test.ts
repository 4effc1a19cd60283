import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import type { Verification } from '../../src/verify/verdict';
import { buildActor, request, startActor, writes } from '../processes/actors';
import { scratchFolder, UserRepository } from '../support/repository';

let program: string;
beforeAll(async () => void (program = await buildActor()));

async function finished(actor: ReturnType<typeof startActor>, file: string) {
  const { id } = await actor.call('runs.delegate', request([file], writes(file)));
  await actor.call('tasks.wait', [id]);
  return [id];
}

test('a process with no checks, or with others, costs another process no verdict', async () => {
  const repository = UserRepository.create();
  const withChecks = (...commands: string[]) =>
    startActor(program, repository, { settings: { verify: { commands } } });
  const [a, none, other] = [withChecks('true'), withChecks(), withChecks('false')];
  const ids = await finished(a, 'a');
  const results = [];
  for (const actor of [a, none, other])
    results.push((await actor.call<Verification>('gate.verify', ids)).result);
  expect(results).toEqual(['passed', 'no-checks', 'failed']);
  await expect(other.call('gate.merge', ids)).rejects.toMatchObject({ code: 'checks-failed' });
  await expect(none.call('gate.merge', ids)).rejects.toMatchObject({ code: 'not-verified' });
  expect(await a.call('gate.merge', ids)).toMatchObject({ files: ['a'] });
});

test('checks of two processes get ports of their own, and one that loses a fixed port to the other still passes', async () => {
  const folder = scratchFolder();
  // The first to run picks the port and holds it until the second has failed on it.
  const listening = `
    const fs = require('fs');
    process.chdir(${JSON.stringify(folder)});
    const own = process.env.DEPUTY_PORT_FIRST;
    fs.appendFileSync('ports', own + '\\n');
    const fixed = Number(fs.readFileSync('ports', 'utf8').split('\\n')[0]);
    require('net').createServer()
      .on('error', () => (fs.writeFileSync('collided', ''), process.exit(1)))
      .listen(fixed, '127.0.0.1', () => setInterval(() => fs.existsSync('collided') && process.exit(0), 50));`;
  const repository = UserRepository.create({ 'listen.cjs': listening });
  const settings = { verify: { commands: ['node listen.cjs'] } };
  const actors = [
    startActor(program, repository, { settings }),
    startActor(program, repository, { settings }),
  ];
  const verdicts = await Promise.all(
    actors.map(async (actor, n) => actor.call<Verification>('gate.verify', await finished(actor, `f${n}`))),
  );
  expect(verdicts.map(({ result, checks }) => [result, checks[0]!.exitCode])).toEqual([
    ['passed', 0],
    ['passed', 0],
  ]);
  expect(verdicts.flatMap(({ notes }) => notes)).toEqual([expect.stringMatching(/passed when run alone/)]);
  const [first, second] = readFileSync(join(folder, 'ports'), 'utf8').split('\n').map(Number);
  expect(Math.abs(first! - second!)).toBeGreaterThanOrEqual(20);
});
