import { expect, test } from 'vitest';
import { apiCalls } from '../../src/api/calls';
import { sarifOf } from '../../src/cli/print/sarif';
import { describeCost, prepareReview } from '../../src/review/prepare';
import { runReview } from '../../src/review/review';
import { openPanel } from '../panel/panel';
import { gate } from '../support/engine';
import { failures, report } from '../support/scripted-model';
import type { Script, Turn } from '../support/scripted-model';
import { BROKEN, claim, finding, openShop, script, standings } from './scenes';

const isChallenger = ({ prompt }: Turn) => prompt.includes('A reviewer makes the claims');
const idOf = ({ prompt }: Turn, message: string) =>
  new RegExp(`Claim (\\w+), .*\\n${message}`).exec(prompt)?.[1];
const OTHER = { path: 'other.js', quote: 'guard();' };
const files = { 'add.js': BROKEN, 'other.js': 'guard();\n' };

test('a fresh child for each file sees only the claims, and needs the code on its side to refute one', async () => {
  const claims = ['false', 'true', 'provable', 'ignored', 'denied'].map((message) => claim(message));
  const findings = [...claims, claim('minor', { severity: 'info' }), claim('elsewhere', OTHER)];
  const w = await openShop({
    files,
    script: (turn) => {
      if (!isChallenger(turn)) return report('My reasoning.', { findings });
      if (idOf(turn, 'elsewhere')) return failures.quota();
      const answers = [
        claim('It is guarded.', { ...OTHER, refutes: idOf(turn, 'false') }),
        claim('Agreed.', { upholds: idOf(turn, 'true') }),
        claim('See.', { upholds: idOf(turn, 'provable'), reproduction: script() }),
        claim('Trust me.', { quote: 'imagined();', refutes: idOf(turn, 'denied') }),
      ];
      return report('Settled.', { findings: answers });
    },
    settings: { maxParallel: 1 },
  });
  const review = await w.review({ challenge: true });
  expect(standings(review)).toEqual([
    'provable: reproduced',
    'true: upheld',
    'ignored: unchallenged',
    'denied: unchallenged',
    'elsewhere: unchallenged',
    'minor: unchallenged',
    'false: refuted',
  ]);
  expect(review.findings.at(-1)!.ruling).toMatchObject({
    holds: false,
    reason: 'It is guarded.',
    path: 'other.js',
  });
  const prompts = new Set(w.model.turns.filter(isChallenger).map(({ prompt }) => prompt));
  expect(prompts.size).toBe(2);
  expect([...prompts].join()).not.toMatch(/My reasoning|\nminor/);
  expect(sarifOf(review, '')).toMatchObject({
    runs: [
      {
        results: [{ rank: 100, suppressions: [] }, {}, {}, {}, {}, {}, { level: 'none', suppressions: [{}] }],
      },
    ],
  });
});

test('a stopped review starts no challenger, and the panel offers the challenge later with its cost', async () => {
  const reading = gate();
  const w = await openShop({ script: reading.round });
  const stopped = w.review({ challenge: true });
  await reading.reached;
  await w.engine.runs.stopAll();
  await stopped;
  expect(w.engine.tasks.list()).toHaveLength(1);

  w.model.script = (turn) => finding(claim(isChallenger(turn) ? 'So it does.' : 'subtracts'))(turn);
  const { id } = await w.review();
  const panel = await openPanel(w);
  const pageNow = () => panel.state().page;
  await panel.open({ kind: 'group', id });
  expect(pageNow()).toMatchObject({
    next: [{ detail: expect.stringMatching(/^1 finding, 1 challenger, at most \d+/) }],
  });
  await panel.act({ kind: 'challenge', group: id });
  await expect
    .poll(pageNow)
    .toMatchObject({ next: [], findings: [{ standing: 'upheld' }], challengers: [{}] });
  await expect(apiCalls(w.engines).challenge(id)).rejects.toThrow(/left to challenge/);
});

test('reviewing again reads only what changed, and carries the other findings over', async () => {
  const reviewer: Script = ({ prompt }) => {
    const all = [claim('subtracts', { reproduction: script() }), claim('unguarded', OTHER)];
    return report('Seen.', { findings: all.filter(({ path }) => prompt.includes(`File: ${path}`)) });
  };
  const w = await openShop({ files, script: reviewer });
  const first = await w.review();
  w.repository.write({ 'other.js': '\nguard();\n' });
  const second = await w.review();
  expect(w.model.turns.at(-1)!.prompt).not.toContain('File: add.js');
  expect(second).toMatchObject({ reviewed: ['other.js', 'add.js'], carried: ['add.js'] });
  expect(second.findings).toMatchObject([
    { ...first.findings[0], carried: true },
    { id: first.findings[1]!.id, line: 2 },
  ]);

  const again = await w.reload();
  const target = { paths: ['.'] };
  expect(await runReview(again.engine, { target })).toMatchObject({
    summary: '2 findings (1 reproduced), 2 files unchanged since an earlier review',
  });
  expect(again.model.requests).toEqual([]);
  for (const other of [{ fresh: true }, { focus: 'Races.' }])
    expect(describeCost(await prepareReview(again.engine, { target, ...other }))).toMatch(
      /^2 files, 1 reviewer, [^,]*$/,
    );
});

test('a file is read again if its reviewer failed, or if a finding that it caused elsewhere is out of date', async () => {
  const w = await openShop({ files, script: () => report('Tired.', { status: 'partial' }) });
  const review = () => w.review({ target: { paths: ['add.js'] } });
  await review();
  w.model.script = finding(claim('The caller no longer fits.', OTHER));
  expect(await review()).toMatchObject({ carried: [], findings: [{ path: 'other.js' }] });
  expect(await review()).toMatchObject({ carried: ['add.js'], findings: [{ carried: true }] });
  w.repository.write({ 'other.js': 'mended();\n' });
  w.model.script = finding();
  expect(await review()).toMatchObject({ carried: [], findings: [] });
});

test('a finding stays dismissed, however it is worded, until its own code changes', async () => {
  const code = `${BROKEN}${'\n'.repeat(5)}`;
  const neighbour = claim('No types.');
  const w = await openShop({
    files: { 'add.js': code },
    script: finding(claim('It subtracts b from a.'), neighbour),
  });
  const first = await w.review();
  const dismissed = await apiCalls(w.engines).dismiss(first.id, [first.findings[0]!.id]);
  expect(standings(dismissed)).toEqual(['No types.: unchallenged', 'It subtracts b from a.: dismissed']);

  const { engine, engines, model } = await w.reload();
  const review = () => runReview(engine, { target: { paths: ['add.js'] } });
  expect(standings(await review())).toEqual(standings(dismissed));
  model.script = finding(claim('Subtracts b instead.'), neighbour);
  w.repository.write({ 'add.js': `// Moved down.\n${code}far();\n` });
  const reworded = await review();
  expect(standings(reworded)).toEqual(['No types.: unchallenged', 'Subtracts b instead.: dismissed']);
  expect(standings(await review())).toEqual(standings(reworded));
  expect(model.turns.at(-1)!.prompt).toMatch(/dismissed[^]*add\.js:2 It subtracts/);

  model.script = finding(claim('It subtracts b from a.'));
  w.repository.write({ 'add.js': code.replace('a - b', 'a - b - 1') });
  expect(standings(await review())).toEqual(['It subtracts b from a.: unchallenged']);
  const restored = await apiCalls(engines).dismiss(reworded.id, [reworded.findings[1]!.id], { undo: true });
  expect(restored.summary).toBe('2 findings, 1 file reviewed');
});
