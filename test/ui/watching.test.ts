import { afterAll, expect } from 'vitest';
import { modelIdOf } from '../../src/models/connected/connection';
import { strictServer } from '../conformance/servers/strict-server';
import { gate, read, run, write } from '../support/engine';
import { call, report, steps } from '../support/scripted-model';
import { button, compose, inspect, open, row, section, see, send, toList } from './panel';
import { withEditor } from './shared-editor';

const pause = gate(read('tides.txt'));
const server = await strictServer('anthropic', (turn) =>
  turn.latestPrompt.includes('In metres') ? report('Four metres.') : pause.round(turn),
);
afterAll(server.close);

const test = withEditor({
  files: { 'tides.txt': 'High water at noon.\n' },
  settings: { 'deputy.connectedModels': [server.entry], 'deputy.model': modelIdOf(server.entry) },
});

test('a task takes a message as it runs, folds its thinking, shows its cost, and goes on with a new model', async ({
  editor,
  panel,
}) => {
  await see(panel, /Your model is .*claude/i);
  await compose(panel, 'How high is the tide?');
  await open(panel, 'How high');
  await pause.reached;
  await send(panel, 'Message', 'In metres, please.');
  await see(panel, 'It reads this before its next round');
  await inspect(editor, 'message-sent');
  pause.open();
  await see(panel, 'Four metres.');
  await see(section(panel, 'Conversation'), 'In metres, please.');

  expect(await panel.getByText('This is round 1.').count()).toBe(0);
  await button(panel, 'Thinking').click();
  await see(panel, 'This is round 1.');
  const facts = await panel.locator('.summary').innerText();
  expect(facts).toMatch(/2 requests.*tokens in \(.* cached\).*out.*\$\d/s);
  expect(facts).not.toContain('estimated');
  await inspect(editor, 'cost');

  editor.model.script = () => report('Thirteen feet.');
  await panel.getByTitle(/^Change the model/).click();
  await editor.pick(/^scripted/);
  await see(panel.locator('.summary'), /scripted/);
  await send(panel, 'Follow-up', 'And in feet?');
  await see(panel, 'Thirteen feet.');
  expect(server.violations).toEqual([]);
  await editor.command('Deputy: Change Model');
  await editor.pick(/^scripted/);
  await toList(panel);
  await expect.poll(() => panel.getByLabel('Model').locator('option').first().innerText()).toBe('scripted');
});

test('a declined command reads as declined, and one answer frees the rest in the sandbox', async ({
  editor,
  panel,
  skip,
}) => {
  skip(await button(panel, /No sandbox/).isVisible(), 'This machine has no sandbox.');
  editor.model.script = steps(run('wc tides.txt'), run('cat tides.txt'), run('ls'), report('At noon.'));
  await compose(panel, 'Investigate why high water is late');
  await see(section(panel, 'Needs you'), 'wc tides.txt');
  await inspect(editor, 'sandbox-approval');
  await button(panel, 'Decline').click();
  await see(section(panel, 'Needs you'), 'cat tides.txt');
  await button(panel, /sandbox for this task/).click();
  await row(section(panel, 'Done'), 'At noon.').click();
  await button(panel, /^Run wc tides.txt declined/).waitFor();
  await see(panel, 'ran 2 commands');
  await inspect(editor, 'declined');
});

test('a follow-up that asks for a change gets a scope, and keeps its conversation', async ({
  editor,
  panel,
}) => {
  editor.model.script = () => report('The table is an hour out.');
  await compose(panel, 'What is wrong with the table?');
  await open(panel, 'an hour out');
  editor.model.script = steps(
    call('request_scope', { patterns: ['tides.txt'], reason: 'The table is there.' }),
    write('tides.txt', 'High water at one.\n'),
    report('Moved it on.'),
  );
  await send(panel, 'Follow-up', 'Now fix it');
  await see(panel.locator('.question'), 'tides.txt');
  await see(panel, 'Ask to edit tides.txt');
  await inspect(editor, 'scope-request');
  await button(panel, 'Allow').click();
  await see(section(panel, 'Changed files'), 'tides.txt');
  expect(JSON.stringify(editor.model.requests.at(-1))).toContain('an hour out');
  await inspect(editor, 'no-checks');
});
