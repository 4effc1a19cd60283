import { delimiter, join } from 'node:path';
import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { KNOWN_RUNNERS } from '../../src/workers/acp/known';
import { strictServer } from '../conformance/servers/strict-server';
import { checks, openWindow } from '../support/engine';
import { inOrder, say, type Script } from '../support/scripted-model';
import { AGENTS, KEY } from './agents';

declare module 'vitest' {
  interface ProvidedContext {
    agentFolders: Record<string, string[]>;
  }
}

describe.each(Object.entries(AGENTS))('%s', (id, agent) => {
  /** It is granted no host, so the sandbox lets it reach the stand-in and nothing else. */
  async function open() {
    const server = await strictServer(agent.dialect, () => say('Nothing.'), { key: KEY });
    onTestFinished(server.close);
    vi.stubEnv('PATH', [...inject('agentFolders')[id]!, process.env.PATH].join(delimiter));
    onTestFinished(() => void vi.unstubAllEnvs());
    const { command } = KNOWN_RUNNERS.find((known) => known.id === id)!;
    const runners = [{ id, command, env: agent.configure(server.entry), hosts: [] }];
    const w = await openWindow({
      files: { 'src/a.txt': 'old\n', 'other/b.txt': 'old\n' },
      models: [],
      settings: { runners, sandbox: 'required', approvals: 'ask', ...checks('test -f src/new.txt') },
    });
    const asked: string[] = [];
    w.engine.onDidChange(() => {
      for (const question of w.engine.questions.pending()) {
        asked.push(question.subject);
        w.engine.questions.answer(question.id, question.subject.includes('unwanted') ? 'decline' : 'allow');
      }
    });
    /** Requests with no tools are for titles and the like. */
    const play = (...answers: Parameters<typeof inOrder>) => {
      const script = inOrder(...answers, say('That is all.'));
      server.script = ((turn) => (turn.tools.length > 0 ? script(turn) : say('A title'))) satisfies Script;
    };
    return { w, server, asked, play };
  }

  test('edits, runs a command, strays, reports, takes a follow-up and is merged', async () => {
    const { w, server, asked, play } = await open();
    const inWorktree = (path: string) =>
      join(w.engine.tasks.list().find(({ worktree }) => worktree)!.worktree!, path);
    const finding = { path: 'src/new.txt', line: 1, quote: 'made', message: 'It is new.', severity: 'info' };
    const command = 'echo ran > src/a.txt; echo stray > other/b.txt';
    const report = agent.deputys('report', { status: 'success', summary: 'Made it.', findings: [finding] });
    play(
      () => [say('I will make it.'), agent.create(inWorktree('src/new.txt'), 'made\n')],
      () => agent.create(inWorktree('other/new.txt'), 'made\n'),
      agent.run('touch src/unwanted'),
      agent.run(command),
      report,
      report,
    );
    const request = {
      description: 'Make a file',
      prompt: 'Make the marmalade file.',
      scope: ['src'],
      runner: id,
    };
    const first = await w.ended(await w.engine.runs.delegate(request));
    expect(first).toMatchObject({
      error: undefined,
      status: 'completed',
      summary: 'Made it.',
      changedFiles: ['src/a.txt', 'src/new.txt'],
      findings: [{ evidence: 'confirmed' }],
    });
    expect(asked).toEqual(['touch src/unwanted', command]);
    expect(await w.engine.tasks.transcript(first.id)).toEqual(
      expect.arrayContaining([
        { kind: 'text', text: 'I will make it.' },
        expect.objectContaining({ tool: 'edit_file', input: { path: 'src/new.txt' } }),
        expect.objectContaining({
          declined: true,
          text: expect.stringContaining('other/new.txt is outside'),
        }),
        { kind: 'notice', text: expect.stringContaining('set aside: other/b.txt') },
      ]),
    );

    play(
      agent.run('echo again >> src/a.txt'),
      agent.deputys('report', { status: 'success', summary: 'Again.' }),
    );
    const second = await w.ended(await w.engine.runs.followUp(first.id, 'Add a line.'));
    expect(second).toMatchObject({ error: undefined, status: 'completed', summary: 'Again.' });
    const sent = JSON.stringify(server.turns.findLast(({ tools }) => tools.length > 0)!.request.messages);
    expect(sent).toContain('marmalade');
    expect(sent).not.toContain('The story so far');

    await w.land(second);
    expect(w.repository.git('status', '--porcelain')).toBe(' M src/a.txt\n?? src/new.txt');
    expect(w.repository.read('src/a.txt')).toBe('ran\nagain\n');
    expect(JSON.stringify(await w.engine.tasks.transcript(second.id))).not.toContain('The sandbox kept');
  });
});
