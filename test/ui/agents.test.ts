import { expect } from 'vitest';
import { button, field, inspect, open, see } from './panel';
import { BY_HAND, withEditor } from './shared-editor';

const FILE = 'agents/tidal/AGENT.md';
const agent = (capabilities: string) =>
  `---\nname: tidal\ndescription: Knows the sea.\ncapabilities:\n  ${capabilities}\n  tools: [read]\n---\nBe brief.\n`;

const test = withEditor({
  // The editor's watcher can miss a folder that is made together with its parent.
  files: { 'agents/tidal/notes.txt': '', 'a.js': 'one();\n', '.gitignore': 'agents/hidden/\n' },
  settings: BY_HAND,
});

test("the composer follows the agent files, a task's page says why, and a broken agent starts nothing", async ({
  editor,
  panel,
}) => {
  const agents = panel.getByRole('combobox', { name: 'Agent' });
  const auto = (name: string) =>
    agents.getByRole('option', { name: `Auto: ${name}` }).waitFor({ state: 'attached' });
  await field(panel, 'Task').fill('Explain the oceanography of this');
  await auto('explorer');
  editor.repository.write({ [FILE]: agent('domains: [oceanography]') });
  await auto('tidal');
  await button(panel, 'Delegate').click();
  await open(panel, 'Explain the oceanography');
  await see(panel, /Why this agent: .*oceanography/);
  await inspect(editor, 'why-this-agent');
  await button(panel, 'Back').click();

  await field(panel, 'Task').fill('Explain it again');
  await agents.selectOption('tidal');
  editor.repository.write({ [FILE]: agent('domains: [oceanography') });
  await see(panel.locator('.scope-report'), /AGENT\.md/);
  const requests = editor.model.requests.length;
  await inspect(editor, 'broken-agent');
  await field(panel, 'Task').press('Control+Enter');
  await see(panel.locator('.refusal'), /AGENT\.md/);
  expect(await agents.locator(':checked').innerText()).toBe('tidal (not available)');
  expect([editor.model.requests.length, await panel.locator('.row').count()]).toEqual([requests, 1]);
  await field(panel, 'Task').fill('');
});

test('a slip in an agent file is marked at its line', async ({ editor }) => {
  const problems = editor.page.locator('.markers-panel');
  await editor.command('View: Focus Problems (Errors, Warnings, Infos)');
  editor.repository.write({ [FILE]: agent('domains: [oceanography') });
  await see(problems, /\[Ln 5,/);
  editor.repository.write({
    [FILE]: agent('domians: [oceanography]').replace('description:', 'description'),
  });
  await see(problems.getByRole('treeitem', { name: /domians/ }), /\[Ln 5,/);
  await see(problems.getByRole('treeitem', { name: /colon/ }), /\[Ln 3,/);
  await editor.screenshot('agent-problems');
});

test('New Agent keeps the tools of a built-in agent, and says when git ignores the file', async ({
  editor,
  panel,
}) => {
  await editor.command('Deputy: New Agent');
  await editor.answer(/Its name/, 'hidden');
  await editor.notification(/ignore/).waitFor();

  await editor.command('Deputy: New Agent');
  await editor.answer(/Its name/, 'implementer');
  await editor.page.locator('.editor-instance [data-uri$="implementer/AGENT.md"]').waitFor();
  await field(panel, 'Task').fill('Change a.js');
  await see(panel.locator('.scope-report'), /Matches 1 file.*implementer/);
  expect(editor.repository.read('agents/implementer/AGENT.md')).toMatch(/tools: \[.*write/);
});
