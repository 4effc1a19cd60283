import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { agentFile, speaker } from '../support/agents';
import { checks, openWindow, run, write } from '../support/engine';
import { call, failures, hang, report, steps } from '../support/scripted-model';
import type { Script } from '../support/scripted-model';

const needing = (needs: object) => () => report('Not mine.', { status: 'partial', needs });
const sql = agentFile('sql', { capabilities: { domains: ['databases'] } });

async function withAgents(files: Record<string, string>, scripts: Record<string, Script>, settings = {}) {
  const w = await openWindow({
    files,
    settings,
    script: (turn) => (scripts[speaker(turn)] ?? (() => report(`${speaker(turn)} did it.`)))(turn),
  });
  const begin = (request: object = {}) =>
    w.engine.runs.delegate({ description: 'A job', prompt: 'Do the job.', agent: 'ui', ...request });
  return { ...w, begin, speakers: () => w.model.turns.map(speaker) };
}
const ui = (fields: object = {}) => agentFile('ui', { capabilities: { domains: ['frontend'] }, ...fields });

describe('a child that lacks something', () => {
  test('hands over within the first grant, and the messages and the log credit each agent', async () => {
    const w = await withAgents({ ...ui(), ...sql }, { ui: needing({ domains: ['databases'] }) });
    const task = await w.ended(await w.begin({ description: 'x'.repeat(300) }));
    expect(task).toMatchObject({ status: 'completed', agent: 'sql', summary: 'sql did it.' });
    expect(w.model.turns[1]!.tools).not.toEqual(expect.arrayContaining(['write_file']));
    expect(w.model.turns[1]!.tools).not.toContain('web_fetch');
    expect(w.notices.join()).toContain('sql takes over');

    const messages = await w.engine.tasks.messages(task.id);
    expect(messages).toMatchObject([
      { message_type: 'delegation_request', protocol_version: '1.0', to_agent: 'ui' },
      { message_type: 'delegation_response', request_id: messages[0]!.message_id, status: 'partial' },
      { from_agent: 'ui', to_agent: 'sql', task: { requirements: { domains: ['databases'] } } },
      { from_agent: 'sql', status: 'success', result: { output: 'sql did it.' } },
    ]);
    await w.engine.idle();
    const lines = readFileSync(await w.engine.audit.path(), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.at(-1)).toMatchObject({
      from_agent: 'ui',
      to_agent: 'sql',
      success: true,
      task_summary: 'x'.repeat(100),
      execution_time: expect.any(Number),
    });
    expect(w.repository.git('status', '--porcelain')).toBe('');
  });

  test.each([
    ['auto_delegate is off', { delegation: { auto_delegate: false } }, {}],
    ['confirmation is required', {}, { delegation: { requireConfirmation: true } }],
  ])('asks first when %s', async (_, fields, settings) => {
    const w = await withAgents(
      { ...ui(fields), ...sql },
      { ui: needing({ domains: ['databases'] }) },
      settings,
    );
    const task = await w.begin();
    expect(await w.answer('decline')).toMatchObject({ kind: 'hand-over', subject: 'ui → sql' });
    expect(await w.ended(task)).toMatchObject({ status: 'partial', agent: 'ui' });
  });

  test.each([{ enabled: false }, { allowed_targets: ['reviewer'] }])(
    'does not reach an agent that %j bars',
    async (delegation) => {
      const w = await withAgents(
        { ...ui({ delegation }), ...sql },
        { ui: needing({ domains: ['databases'] }) },
      );
      await w.ended(await w.begin());
      expect(w.speakers()).not.toContain('sql');
    },
  );

  test('is refused a cycle', async () => {
    const w = await withAgents(
      { ...ui(), ...sql },
      { ui: needing({ domains: ['databases'] }), sql: needing({ domains: ['frontend'] }) },
    );
    expect(await w.ended(await w.begin())).toMatchObject({
      status: 'partial',
      error: expect.stringContaining('cycle'),
    });
    expect(w.speakers()).toEqual(['ui', 'sql']);
  });

  test("gets the web only on the user's click, even when commands run unasked", async () => {
    const w = await withAgents(ui(), {
      ui: (turn) => (turn.tools.includes('web_fetch') ? report('Looked.') : needing({ tools: ['web'] })()),
    });
    const task = await w.begin();
    expect((await w.answer('allow')).detail).toContain('grants the web');
    expect((await w.ended(task)).summary).toBe('Looked.');
  });
});

describe('validation', () => {
  const risky = { scope: ['a'], requirements: { requiresValidation: true } };
  const editing = steps(write('a', 'a'), report('Done.'));

  test('by a second, read-only agent can block a merge', async () => {
    const w = await withAgents(
      ui(),
      { ui: editing, reviewer: () => report('Unsafe.', { status: 'failed' }) },
      checks('true'),
    );
    const task = await w.ended(await w.begin(risky));
    expect(task).toMatchObject({ status: 'failed', error: expect.stringContaining('Unsafe.') });
    expect(w.model.turns.at(-1)!.tools).toEqual(expect.not.arrayContaining(['write_file']));
    await expect(w.land(task)).rejects.toMatchObject({ code: 'not-verified' });
  });

  test('never replaces the checks', async () => {
    const w = await withAgents(ui(), { ui: editing }, checks('test ! -e a'));
    const task = await w.ended(await w.begin(risky));
    expect([task.status, new Set(w.speakers()).size]).toEqual(['completed', 2]);
    await expect(w.land(task)).rejects.toMatchObject({ code: 'checks-failed' });
  });
});

describe('a failure', () => {
  const failing = () => report('The widget jammed.', { status: 'failed' });

  test('is retried with its cause, max_retries times, and then the fallback decides', async () => {
    const w = await withAgents(ui({ delegation: { max_retries: 1 } }), { ui: failing });
    expect((await w.ended(await w.begin())).agent).toBe('explorer');
    expect(w.speakers()).toEqual(['ui', 'ui', 'explorer']);
    expect(JSON.stringify(w.model.requests[1])).toContain('The widget jammed.');
    w.configure({ delegation: { fallbackStrategy: 'fail' } });
    expect(await w.ended(await w.begin())).toMatchObject({ status: 'failed', agent: 'ui' });
  });

  test.each(['refused', 'quota'] as const)('that is %s is not retried', async (kind) => {
    const w = await withAgents(ui(), { ui: () => failures[kind]() });
    await w.ended(await w.begin());
    expect(w.speakers()).toEqual(['ui']);
  });

  test('by timeout of an edit is not repeated, and keeps the edit', async () => {
    const w = await withAgents(ui(), { ui: steps(write('a', 'a'), hang) });
    const task = await w.ended(await w.begin({ scope: ['a'], timeoutSeconds: 3 }));
    expect(task).toMatchObject({ changedFiles: ['a'], error: expect.stringMatching(/time/) });
    expect(w.speakers()).toEqual(['ui', 'ui']);
  });

  test('is not caused by time spent waiting for an approval or a command', async () => {
    const w = await withAgents(ui(), { ui: steps(run('sleep 2.1'), report('Done.')) }, { approvals: 'ask' });
    const task = await w.begin({ timeoutSeconds: 2 });
    await expect.poll(() => w.now(task).status).toBe('waiting');
    await sleep(2_100);
    await w.answer('allow');
    await w.ended(task);
    expect([w.now(task).status, w.speakers().length]).toEqual(['completed', 2]);
  });
});

describe('approvals', () => {
  test('are tightened by an agent or a request, and never loosened', async () => {
    const w = await openWindow({
      files: {
        ...agentFile('strict', { sub_agent_approvals: 'decline' }),
        ...agentFile('lax', { sub_agent_approvals: 'run' }),
      },
    });
    const outcome = async (request: object) =>
      (await w.results(await w.finish(request, run('echo $((6*7))'))))[0];
    expect(await outcome({ agent: 'lax' })).toContain('42');
    expect(await outcome({ agent: 'strict' })).toMatch(/declined/);
    expect(await outcome({ agent: 'lax', approvals: 'decline' })).toMatch(/declined/);
    w.configure({ approvals: 'decline' });
    expect(await outcome({ agent: 'lax', approvals: 'run' })).toMatch(/declined/);
  });

  test('last for one command, one task or the repository, and a declined child carries on', async () => {
    let w = await openWindow({ settings: { approvals: 'ask' } });
    const task = await w.start(
      { agent: 'investigator' },
      run('echo a'),
      run('echo a'),
      run('echo a'),
      run('echo b'),
      run('echo b; echo c'),
    );
    const asked = [];
    for (const answer of ['allow', 'allow-task', 'allow-always', 'decline'] as const)
      asked.push((await w.answer(answer)).subject);
    expect(asked).toEqual(['echo a', 'echo a', 'echo b', 'echo b; echo c']);
    expect((await w.ended(task)).status).toBe('completed');
    await w.engine.idle();
    expect(readFileSync(await w.engine.audit.path(), 'utf8').match(/"approval"/g)).toHaveLength(5);

    w = await w.reload();
    await w.start({ agent: 'investigator' }, run('echo b'), run('echo a'));
    expect((await w.answer('decline')).subject).toBe('echo a');
  });

  test('hold an agent to its command patterns, whatever is chained on', async () => {
    const w = await openWindow({
      files: { '.claude/agents/git.md': '---\ntools: Read, Bash(git *)\n---\n' },
    });
    const commands = [
      'git --version',
      'echo $((6*7))',
      'git status; echo $((6*7))',
      'git log $(echo $((6*7)))',
    ];
    const [allowed, ...refused] = await w.results(
      await w.finish(
        { agent: 'git' },
        commands.map((each) => run(each)),
      ),
    );
    expect(allowed).toContain('git version');
    expect(refused.join()).not.toContain('42');
  });
});

describe('a child of a child', () => {
  const nested = call('delegate', { agent: 'investigator', description: 'Inner', prompt: 'Look closer.' });

  test('needs a greater depth, gets no more than its parent, and counts against one budget', async () => {
    const files = agentFile('lead', { tools: ['read', 'delegate'] });
    const w = await openWindow({ files });
    await w.finish({ agent: 'lead' });
    expect(w.model.turns[0]!.tools).not.toContain('delegate');

    w.configure({ limits: { depth: 2, startsPerTurn: 1 } });
    const parent = await w.finish({ agent: 'lead' }, [nested, nested]);
    const inner = w.model.turns.filter((turn) => speaker(turn) === 'investigator');
    expect(inner).toHaveLength(1);
    expect(inner[0]!.tools.filter((tool) => /run_command|delegate/.test(tool))).toEqual([]);
    expect((await w.results(parent)).join()).toMatch(/yourself/);
    expect(w.engine.tasks.list().filter((task) => task.parent === parent.id)).toHaveLength(1);
  });
});
