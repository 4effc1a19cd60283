import { expect, onTestFinished } from 'vitest';
import { stageCommand } from '../../scripts/stage.mjs';
import { strictServer } from '../conformance/servers/strict-server';
import { scratchFolder, UserRepository } from '../support/repository';
import type { Files } from '../support/repository';
import type { Script } from '../support/scripted-model';
import { start, writeSettings } from './terminal';

let built: Promise<string> | undefined;
export const builtCommand = () => (built ??= stageCommand(scratchFolder(), { production: true }));

/** A repository, a home with no editor, and a scripted model that speaks Anthropic's format. */
export async function openProject(
  script: Script,
  { files, settings }: { files?: Files; settings?: object } = {},
) {
  const repository = UserRepository.create(files);
  const server = await strictServer('anthropic', script, { key: 'the-key' });
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  const home = scratchFolder();
  const model = `anthropic/${server.entry.model}`;
  const configure = (values: object = {}) =>
    writeSettings(home, { model, sandbox: 'off', ...settings, ...values });
  configure();
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    DEPUTY_HOME: home,
    ANTHROPIC_API_KEY: 'the-key',
    ANTHROPIC_BASE_URL: server.entry.baseUrl,
  };
  const place = { program: await builtCommand(), cwd: repository.root, env };
  const deputy = (...args: string[]) => start(place, args).ended;
  async function json(...args: string[]) {
    const { status, stdout } = await deputy(...args, '--json');
    return { status, value: JSON.parse(stdout) };
  }
  return { repository, server, home, model, place, configure, deputy, json };
}
