import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import * as vscode from 'vscode';
import type { DeputyApi } from '../../src/contract/api';
import { agentFile, speaker } from '../support/agents';
import { call, report, steps } from '../support/scripted-model';
import { answer, configure, deputy, onFinished, repository, script, test, until } from './harness';

const uriOf = (path: string) => vscode.Uri.file(repository().path(path));
const agent = async (id: string) =>
  (await (await deputy<DeputyApi>()).agents()).find((each) => each.id === id);

const TEAM = {
  ...agentFile('junior', {
    capabilities: { domains: ['frontend'], skills: ['css'], tools: ['read'], max_complexity: 'simple' },
  }),
  ...agentFile('senior', {
    capabilities: {
      domains: ['frontend', 'databases'],
      skills: ['css', 'postgres'],
      tools: ['read', 'exec'],
      max_complexity: 'very_complex',
    },
  }),
};

const TRIGGERS = {
  capability_mismatch: { skills: ['postgres'] },
  domain_mismatch: { domains: ['databases'] },
  tool_unavailable: { domains: ['frontend'], tools: ['exec'] },
  complexity_exceeded: { domains: ['frontend'], complexity: 'complex' },
};

for (const [trigger, requirements] of Object.entries(TRIGGERS)) {
  test(`${trigger} hands a task over, and the user is told`, async () => {
    const api = await deputy<DeputyApi>();
    repository().write(TEAM);
    await until(() => agent('senior'));
    await script((turn) => report(`By ${speaker(turn)}.`));
    const told: string[] = [];
    answer('showInformationMessage', (text: string) => void told.push(text));
    const request = { description: 'A job', prompt: 'Look at it.', from: 'junior', requirements };
    assert.deepEqual((await api.route(request)).triggers, [trigger]);
    const [task] = await api.wait([(await api.delegate(request)).id]);
    assert.deepEqual([task!.agent, task!.summary], ['senior', 'By senior.']);
    assert.match(told.join(), new RegExp(`junior hands this over to senior \\(${trigger}`));
  });
}

test('validation_required brings in a second agent, whose judgement blocks', async () => {
  const api = await deputy<DeputyApi>();
  const model = await script(({ prompt }) =>
    prompt.includes('second opinion')
      ? report('It misses the login form.', { status: 'failed' })
      : report('All safe.'),
  );
  const request = { description: 'Audit', prompt: 'Do a security audit of the project.' };
  assert.ok((await api.route(request)).triggers.includes('validation_required'));
  const [task] = await api.wait([(await api.delegate(request)).id]);
  assert.equal(task!.status, 'failed');
  assert.match(task!.error!, /misses the login form/);
  assert.equal(new Set(model.turns.map(speaker)).size, 2);
});

test('a problem in an agent file shows at its line, and goes when it is mended', async () => {
  const path = 'services/deep/agents/odd/AGENT.md';
  await agent('explorer');
  repository().write({ [path]: '---\nname: odd\ntools: {read: [\n---\n' });
  const [problem] =
    (await until(
      () =>
        vscode.languages.getDiagnostics(uriOf(path)).length && vscode.languages.getDiagnostics(uriOf(path)),
    )) || [];
  assert.equal(problem!.range.start.line, 2);
  assert.deepEqual((await agent('odd'))!.tools, []);
  const editor = await vscode.window.showTextDocument(uriOf(path));
  await editor.edit((edit) => edit.replace(editor.document.lineAt(2).range, 'tools: [read]'));
  await editor.document.save();
  await until(() => vscode.languages.getDiagnostics(uriOf(path)).length === 0);
  assert.deepEqual((await agent('odd'))!.tools, ['read']);
  rmSync(repository().path('services'), { recursive: true });
  assert.equal(await agent('odd'), undefined);
});

test('New Agent writes a file that loads cleanly, and Export Registry has it', async () => {
  answer('showInputBox', () => 'Docs Writer');
  await vscode.commands.executeCommand('deputy.newAgent');
  const { source, tools, problems } = (await agent('docs-writer'))!;
  assert.deepEqual([source, tools, problems], ['agents/docs-writer/AGENT.md', ['read'], []]);
  answer('showSaveDialog', () => uriOf('out.json'));
  await vscode.commands.executeCommand('deputy.exportRegistry');
  assert.deepEqual(JSON.parse(repository().read('out.json')).agents['docs-writer'].tools, ['read']);
});

test("with allowExternal a child has the editor's tools that its agent names, and one serves web_search", async () => {
  const api = await deputy<DeputyApi>();
  const tool = vscode.lm.registerTool<{ query: string }>('scripted_lookup', {
    invoke: ({ input }) =>
      new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(`Found ${input.query}.`)]),
  });
  onFinished(() => tool.dispose());
  await configure({
    'deputy.approvals': 'run',
    'deputy.web.searchTool': 'scripted_lookup',
    'deputy.agents': [
      {
        id: 'scout',
        displayName: 'Scout',
        tools: ['read', 'web', 'scripted_lookup'],
        parameters: { temperature: 0 },
      },
    ],
  });
  const asking = [call('scripted_lookup', { query: 'one' }), call('web_search', { query: 'two' })];
  const model = await script(steps(asking, ({ lastResults }) => report(lastResults.join())));
  const summary = async (allowExternal: boolean) =>
    (
      await api.wait([
        (await api.delegate({ description: 'Look', prompt: 'Look.', agent: 'scout', allowExternal })).id,
      ])
    )[0]!.summary!;
  assert.doesNotMatch(await summary(false), /Found/);
  assert.match(await summary(true), /Found one.*Found two/s);
  assert.equal(model.requests[0]!.modelOptions!.temperature, 0);
});
