import { expect, onTestFinished, test } from 'vitest';
import { builtCommand } from '../cli/project';
import { start } from '../cli/terminal';
import { strictServer } from '../conformance/servers/strict-server';
import { run } from '../support/engine';
import { report, steps } from '../support/scripted-model';
import { openEditor } from './harness';
import { button, row, section, see } from './panel';

test.runIf(process.platform === 'linux')(
  "a terminal's task shows in the panel, is approved there and is merged there",
  async () => {
    const server = await strictServer('anthropic', steps(run('echo new > a'), report('Renewed it.')), {
      key: 'the-key',
    });
    onTestFinished(() => server.close());
    const editor = await openEditor({
      files: { a: 'old\n' },
      settings: { 'deputy.verify.commands': ['grep -q new a'] },
    });
    onTestFinished(() => editor.close());
    const panel = await editor.panel();
    await see(panel, 'Delegate');

    const { PATH, HOME } = process.env;
    const env = { PATH, HOME, ANTHROPIC_API_KEY: 'the-key', ANTHROPIC_BASE_URL: server.entry.baseUrl };
    const place = { program: await builtCommand(), cwd: editor.repository.root, env };
    const args = ['run', 'Renew a', '--scope', 'a', '--model', `anthropic/${server.entry.model}`];
    const terminal = start(place, args, { terminal: true });
    await row(section(panel, 'Needs you'), 'Renew a').waitFor();
    await see(panel, 'echo new > a');
    await editor.screenshot('terminal-approval', 'side-bar');
    await button(panel, 'Allow').click();
    expect(await terminal.ended).toMatchObject({ status: 0, stdout: expect.stringContaining('Renewed it.') });

    await row(section(panel, 'Ready to merge'), 'Renew a').locator('.row-body').click();
    await button(panel, /^(Verify and )?Merge$/).click();
    await see(panel, 'Merged 1 file');
    expect(editor.repository.read('a')).toBe('new\n');
    expect((await start(place, ['list']).ended).stdout).toMatch(/merged .*Renew a/);
    expect(server.violations).toEqual([]);
  },
);
