import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checks, gate, openWindow, run, write } from '../support/engine';
import type { TestWindow } from '../support/engine';
import { scratchFolder } from '../support/repository';

const sharedState = ({ repository }: TestWindow) => [
  repository.git('for-each-ref', 'refs/heads', 'refs/tags', 'refs/stash'),
  repository.read('.git/config'),
  readdirSync(repository.path('.git/hooks')),
];

test('with no sandbox, each child has its own stash, branches and config, also from a script, and cannot push', async () => {
  const meddling =
    'git branch b && git tag t && git config a.b c && git log --oneline main && ! git push origin main';
  const w = await openWindow({
    files: { a: '', b: '', 'meddle.sh': meddling },
    settings: checks('sh meddle.sh'),
  });
  const remote = scratchFolder();
  w.repository.git('init', '-q', '--bare', remote);
  w.repository.git('remote', 'add', 'origin', remote);
  const before = sharedState(w);
  const stashed = async (file: string) => {
    const held = gate(run('git stash pop && sh meddle.sh && git commit -qam Mine'));
    const task = await w.start({ scope: [file] }, write(file, file), run('git stash'), held.round);
    await held.reached;
    return () => (held.open(), w.ended(task));
  };
  const [popA, popB] = [await stashed('a'), await stashed('b')];
  const tasks = [await popA(), await popB()];
  expect((await w.results(tasks[0]!)).join()).toMatch(/Exit code 0.*Exit code 0.*Start/s);
  expect(tasks.map(({ changedFiles }) => changedFiles)).toEqual([['a'], ['b']]);
  await w.land(...tasks);
  expect([sharedState(w), w.repository.git('ls-remote', 'origin'), w.notices]).toEqual([before, '', []]);
});

test.each(['required', 'off'] as const)(
  "with the sandbox %s, npm ci installs its hooks and leaves the user's alone",
  async (sandbox) => {
    const prepare =
      'echo exit 1 > "$(git rev-parse --git-path hooks)/pre-commit" && git config core.hooksPath .husky';
    const w = await openWindow({
      files: {
        'package.json': JSON.stringify({ scripts: { prepare } }),
        'package-lock.json': '{"lockfileVersion":3,"packages":{"":{}}}',
      },
      settings: { ...checks('git status'), sandbox, worktree: { setup: 'npm ci --offline --no-audit' } },
    });
    const before = sharedState(w);
    const { id } = await w.edit({ a: 'a' }, { approvals: 'decline' });
    expect(await w.engine.gate.verify([id])).toMatchObject({ result: 'passed', notes: [] });
    expect(sharedState(w)).toEqual(before);
  },
);
