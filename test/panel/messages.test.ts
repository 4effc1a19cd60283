import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editorActionSchema, engineActionSchema } from '../../src/panel/protocol/actions';
import { hostMessageSchema } from '../../src/panel/protocol/messages';
import { checks, gate, openWindow } from '../support/engine';
import { openPanel } from './panel';

test('whatever the panel sends, the host answers in the protocol, with no fault, and merges nothing unchecked', async () => {
  const w = await openWindow({ settings: checks('test ! -e bad') });
  const [bad, question] = [await w.edit({ bad: 'x' }), await w.finish({})];
  const { session, posted } = await openPanel(w);
  const id = fc.constantFrom(bad.id, question.id, bad.name, 'nobody', '__proto__', '../x', '--help');
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('', 'Look.', '!*', '{a,'));
  const kinds = [...engineActionSchema.options, ...editorActionSchema.options].map(
    ({ shape }) => shape.kind.value,
  );
  const action = fc.record({
    kind: fc.constantFrom(...kinds),
    ...{
      id,
      group: id,
      step: id,
      source: id,
      question: id,
      prompt: text,
      scope: text,
      objective: text,
      text,
      path: text,
    },
    ...{
      ids: fc.array(id, { minLength: 1, maxLength: 2 }),
      after: fc.array(id, { maxLength: 1 }),
      findings: fc.array(text),
    },
    ...{ answer: fc.constant('allow'), anyway: fc.boolean(), allowExternal: fc.boolean() },
  });
  const page = fc.record({
    kind: fc.constantFrom('list', 'task', 'group', 'peer', 'merge'),
    id,
    ids: fc.array(id),
  });
  const message = fc.oneof(
    { weight: 1, arbitrary: fc.jsonValue() },
    { weight: 1, arbitrary: fc.record({ type: fc.constant('watch'), page }) },
    { weight: 3, arbitrary: fc.record({ type: fc.constant('act'), request: fc.constant('1'), action }) },
  );
  for (const each of fc.sample(message, { seed: 5, numRuns: 300, unbiased: true }))
    await session.receive(each);

  const replies = posted.flatMap((each) => (each.type === 'reply' ? each.reply : []));
  expect(replies.length).toBeGreaterThan(100);
  expect(posted.filter((each) => !hostMessageSchema.safeParse(each).success)).toEqual([]);
  // Only an unforeseen error offers the log.
  expect(replies.filter(({ note }) => note?.offers?.some(({ label }) => label === 'Show Log'))).toEqual([]);
  expect(w.repository.has('bad')).toBe(false);
});

test('a change sends its own row alone, and a transcript waits until its task is opened', async () => {
  const w = await openWindow();
  const old = await w.finish({ prompt: 'An old secret.' });
  const { session, posted, changes } = await openPanel(w);
  await expect.poll(() => changes().some(({ kind }) => kind === 'task')).toBe(true);
  expect(JSON.stringify(posted)).not.toContain('An old secret.');

  posted.length = 0;
  const { id } = await w.start({}, gate().round);
  await expect
    .poll(() => [...new Set(changes().flatMap((change) => (change.kind === 'task' ? change.row.id : [])))])
    .toEqual([id]);
  await session.receive({ type: 'watch', page: { kind: 'task', id: old.id } });
  await expect
    .poll(() => JSON.stringify(changes().filter(({ kind }) => kind === 'entries')))
    .toContain('An old secret.');
});
