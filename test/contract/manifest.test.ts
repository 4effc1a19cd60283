import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { CHAT_TOOLS } from '../../src/chat/tool-specs';
import { openToWorkspace, readSettings, SETTINGS } from '../../src/contract/read-settings';
import { jsonSchemaOf } from '../../src/models/input-schema';

const declared = Object.assign({}, ...manifest.contributes.configuration.map(({ properties }) => properties));

test('each setting is declared with the default that the engine uses, and is in the manual', () => {
  const manual = readFileSync('docs/settings.md', 'utf8') + readFileSync('docs/chat.md', 'utf8');
  expect(Object.keys(declared).sort()).toEqual(
    [...SETTINGS.map(([key]) => `deputy.${key}`), 'deputy.connectedModels'].sort(),
  );
  for (const [key, schema] of SETTINGS) {
    const { default: value, scope } = declared[`deputy.${key}`];
    expect(value, key).toEqual(schema.parse(undefined) ?? null);
    expect(['application', 'machine'].includes(scope), key).toBe(!openToWorkspace(key));
    expect(manual).toContain(`${key.replace(/^chat\./, '')}\``);
  }
});

test('each chat tool is declared as it is implemented', () => {
  const implemented = Object.entries(CHAT_TOOLS).map(([name, { description, input }]) => {
    return { name, modelDescription: description, inputSchema: jsonSchemaOf(input) };
  });
  expect(manifest.contributes.languageModelTools).toMatchObject(implemented);
  // llama.cpp refuses these.
  expect(JSON.stringify(manifest.contributes.languageModelTools)).not.toMatch(/"(pattern|maxLength)"/);
});

test('the lockfile names no registry', () => {
  expect(readFileSync('package-lock.json', 'utf8')).not.toContain('"resolved"');
});

test("a workspace's settings cannot loosen approvals or the sandbox, or redirect a model or the worktrees", () => {
  const workspace = {
    approvals: 'run',
    sandbox: 'off',
    model: 'theirs',
    'worktree.root': '/x',
    'sandboxGrants.ports': [1],
    'verify.commands': 'make',
  };
  const { settings } = readSettings((key) => ({ workspace: Reflect.get(workspace, key) }));
  expect(settings).toMatchObject({
    approvals: 'ask',
    sandbox: 'auto',
    model: '',
    worktree: { root: '' },
    sandboxGrants: { ports: [] },
    verify: { commands: [{ command: 'make' }] },
    fromWorkspace: { checks: true, setup: false },
  });
});

test('a mistyped setting is named, spoils no other, and loosens nothing', () => {
  const user = { sandbox: 'requried', maxParallel: 2, 'verify.commands': ['ok', { cmd: 'x' }] };
  const { settings, problems } = readSettings((key) => ({ user: Reflect.get(user, key) }));
  expect(settings).toMatchObject({ sandbox: 'required', maxParallel: 2, verify: { commands: [] } });
  expect(problems).toEqual([
    expect.stringContaining('deputy.sandbox'),
    expect.stringContaining('[1].command'),
  ]);
});

test("a workspace neither lifts the user's restrictions nor, by a mistake, resets their values", () => {
  const user = {
    codingPolicy: 'direct',
    'delegation.requireConfirmation': true,
    maxParallel: 1,
    approvals: 'Decline',
  };
  const workspace = { codingPolicy: 'isolated', 'delegation.requireConfirmation': null, maxParallel: 'x' };
  const { settings } = readSettings((key) => ({
    user: Reflect.get(user, key),
    workspace: Reflect.get(workspace, key),
  }));
  expect(settings).toMatchObject({
    codingPolicy: 'direct',
    delegation: { requireConfirmation: true },
    maxParallel: 1,
    approvals: 'decline',
  });
});
