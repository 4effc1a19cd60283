import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiCalls } from '../../src/api/calls';
import { findingsMarkdown } from '../../src/review/markdown';
import { outcomeNamed } from '../../src/review/outcome';
import { checks, write } from '../support/engine';
import { scratchFolder } from '../support/repository';
import { report, steps } from '../support/scripted-model';
import { BROKEN, CHECK, claim, finding, MENDED, openShop, script, standings } from './scenes';

const touching = (marker: string) => `require('fs').writeFileSync(${JSON.stringify(marker)}, '');\n`;

test('only a script that adds files, starts, and fails twice reproduces a finding', async () => {
  const marker = join(scratchFolder(), 'ran');
  const once = `const seen = require('fs').existsSync(${JSON.stringify(marker)});\n${touching(marker)}process.exit(seen ? 0 : 1);`;
  const duds: Record<string, [object, RegExp]> = {
    passes: [script(''), /^passed/],
    flaky: [script(once), /once, and then passed/],
    replaces: [script('process.exit(1)', 'add.js'), /would replace add\.js/],
    buries: [script('process.exit(1)', 'add.js/a.js'), /would replace/],
    escapes: [script('process.exit(1)', '../a.js'), /leaves the repository/],
    rewrites: [{ command: 'echo 0 > add.js; exit 1' }, /changed add\.js/],
    unknown: [{ command: 'no-such-program' }, /could not start/],
    unloaded: [script("require('./nowhere')"), /could not start/],
    hangs: [{ ...script('setInterval(() => {}, 1000)'), timeoutSeconds: 0.2 }, /timed out/],
    huge: [script('//'.repeat(20_000)), /more than/],
  };
  const w = await openShop({
    script: finding(
      ...Object.entries(duds).map(([name, [reproduction]]) => claim(name, { reproduction })),
      claim('boasts', { run: { result: 'failed', output: '' }, standing: 'reproduced' }),
      claim('subtracts', { severity: 'info', reproduction: script() }),
    ),
  });
  const { id, findings, summary } = await w.review();
  const [first, ...others] = findings;
  expect(first).toMatchObject({ message: 'subtracts', standing: 'reproduced' });
  expect(summary).toBe('12 findings (1 reproduced), 1 file reviewed');
  expect(new Set(others.map(({ standing }) => standing))).toEqual(new Set(['unchallenged']));
  for (const [name, [, why]] of Object.entries(duds)) {
    const { run } = others.find(({ message }) => message === name)!;
    expect(`${run?.result} ${run?.reason}`, name).toMatch(why);
  }
  const markdown = findingsMarkdown(await outcomeNamed(w.engine, id));
  expect(markdown).toMatch(/A model wrote the script[^]*subtracts[^]*require\('assert'\)[^]*-1 == 3/);
  expect(w.repository.git('status', '--porcelain')).toBe('');
  await w.engine.idle();
});

test('a reproduction is approved with its files, and an agent that is held to some commands brings none', async () => {
  const marker = join(scratchFolder(), 'ran');
  const reproduction = script(touching(marker) + CHECK);
  const w = await openShop({
    settings: { approvals: 'ask' },
    script: finding(claim('subtracts', { reproduction })),
  });
  const declined = w.review();
  expect((await w.answer('decline')).subject).toContain(
    `node repro.js\n\nWith the new file repro.js:\n${touching(marker)}`,
  );
  expect((await declined).findings[0]!.run?.reason).toMatch(/declined/);

  const stopped = w.review({ fresh: true });
  await expect.poll(() => w.engine.questions.pending()).toHaveLength(1);
  await w.engine.runs.stopAll();
  expect(standings(await stopped)).toEqual(['subtracts: unchallenged']);

  w.configure({
    approvals: 'run',
    agents: [{ name: 'narrow', description: 'Narrow.', tools: ['Read', 'Bash(node:*)'] }],
  });
  const narrow = await w.ended(
    await w.engine.runs.delegate({ description: 'Look', prompt: 'Look.', agent: 'narrow' }),
  );
  expect(narrow.findings[0]!.run?.reason).toMatch(/may not run this command/);
  expect(existsSync(marker)).toBe(false);
});

test('with no sandbox, nothing of a fetched pull request runs until a question has said whose it is', async () => {
  const marker = join(scratchFolder(), 'set-up');
  const w = await openShop({
    files: { 'add.js': MENDED, 'setup.js': '', '.gitignore': '.env\n', '.worktreeinclude': '.env\n' },
    settings: { worktree: { setup: ['node setup.js'] } },
    script: finding(
      claim('subtracts', { reproduction: script(`console.log(require('fs').readdirSync('.'));${CHECK}`) }),
    ),
  });
  const { repository } = w;
  repository.git('checkout', '-q', '--detach');
  repository.write({ 'add.js': BROKEN, 'setup.js': touching(marker), '.env': 'KEY=1' }).commit('Theirs');
  repository.git('update-ref', 'refs/pull/7/head', 'HEAD');
  repository.git('checkout', '-q', 'main');
  const request = { target: { ref: 'pull/7/head' }, fresh: true };

  const refused = w.review(request);
  expect((await w.answer('allow')).detail).toMatch(/not yours: it is pull\/7\/head, by/);
  expect((await w.answer('decline')).detail).toMatch(/pull\/7\/head, by .* changed what it reads: setup\.js/);
  expect(standings(await refused)).toEqual(['subtracts: unchallenged']);
  expect(existsSync(marker)).toBe(false);

  const allowed = w.review(request);
  await w.answer('allow');
  await w.answer('allow');
  const [reproduced] = (await allowed).findings;
  expect(reproduced).toMatchObject({
    standing: 'reproduced',
    run: { output: expect.stringContaining("'add.js'") },
  });
  expect(reproduced!.run!.output).not.toContain("'.env'");
  expect([existsSync(marker), repository.read('add.js')]).toEqual([true, MENDED]);
});

test("a fix is handed the reproduction, and its verdict runs the original, not the child's copy", async () => {
  const path = 'add.test.js';
  const w = await openShop({
    settings: checks('true'),
    script: finding(claim('subtracts', { reproduction: script(CHECK, path) })),
  });
  const api = apiCalls(w.engines);
  const review = await w.review();
  await expect(api.fix(review.id, ['nothing'])).rejects.toThrow(/no finding "nothing"/);
  w.model.script = steps(write(path, '// Passes.\n'), report('Fixed.'));
  const cheat = await w.ended(await api.fix(review.id));
  expect([cheat.changedFiles, w.model.turns.at(-1)!.prompt]).toEqual([
    [path],
    expect.stringContaining(CHECK.trim()),
  ]);
  const proof = (after: string) => [
    { finding: review.findings[0]!.id, before: { result: 'failed' }, after: { result: after } },
  ];
  expect(await api.verify([cheat.id])).toMatchObject({ result: 'passed', reproductions: proof('failed') });

  w.model.script = steps(write('add.js', MENDED), report('Fixed.'));
  const honest = await w.ended(await api.followUp(cheat.id, 'Really fix it.'));
  expect(await api.verify([honest.id])).toMatchObject({ reproductions: proof('passed') });
});
