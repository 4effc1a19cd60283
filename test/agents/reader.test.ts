import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { builtInAgents } from '../../src/agents/definition/built-in';
import { agentTemplate } from '../../src/agents/reading/template';
import { agentFile } from '../support/agents';
import { openWindow } from '../support/engine';
import type { WindowOptions } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';
import type { Files } from '../support/repository';

async function registryOf(files: Files, options: WindowOptions = {}) {
  return (await openWindow({ files, ...options })).engine.catalog.current();
}

const claude = (texts: string[]) =>
  Object.fromEntries(texts.map((text, n) => [`.claude/agents/a${n}.md`, text]));

const CLEAN = `---
description: Reviews SQL.
capabilities:
  domains: [databases]
  skills: [postgres, query_planning]
  tools: [read, write]
  limitations: [no_file_delete]
delegation:
  allowed_targets: [reviewer]
  max_retries: 1
sub_agent_approvals: decline
---
Be careful.
`;

describe('an agent file', () => {
  test('reads the same however it was saved or spelled', async () => {
    const spellings = [
      CLEAN,
      CLEAN.replaceAll('\n', '\r\n'),
      `\ufeff${CLEAN}`,
      `\n${CLEAN}`,
      CLEAN.replaceAll('\n', '  \n'),
      CLEAN.replace('tools', 'Tools')
        .replace('capabilities', 'CAPABILITIES')
        .replace('allowed_targets', 'allowedTargets'),
      CLEAN.replace('[read, write]', 'read, write'),
      CLEAN.replace('[read, write]', '\n    - Read\n    - "write"'),
      CLEAN.replace('[read, write]', '{ read: true, write: true, exec: false }'),
      CLEAN.replace('---', '```yaml').replace('---', '```'),
      CLEAN.replace('Reviews SQL.', '\u001b[32mReviews SQL.\u001b[0m'),
      CLEAN.replace('---', '   ~~~~ yaml title').replace('---', '~~~~~'),
      CLEAN.replace('max_retries: 1', 'max-retries: "1"'),
    ];
    const files = spellings.map((text, n) => [`agents/a${n}/AGENT.md`, text]);
    const registry = await registryOf(Object.fromEntries(files));
    for (const n of spellings.keys()) {
      expect(registry.get(`a${n}`), `spelling ${n}`).toMatchObject({
        description: 'Reviews SQL.',
        domains: ['databases'],
        skills: ['postgres', 'query_planning'],
        tools: ['read', 'write'],
        removedTools: ['delete_file'],
        approvals: 'decline',
        delegation: { allowedTargets: ['reviewer'], maxRetries: 1 },
        instructions: 'Be careful.',
        problems: [],
      });
    }
  });

  test('gets no more tools than it declares, in the forms that other tools use', async () => {
    const forms: [string, string[]][] = [
      ['tools: Read, Grep, Glob', ['read']],
      ['allowed-tools: [Read, Bash]', ['read', 'exec']],
      ['tools: []', []],
      ['tools: Read, Edit, Bash\ndisallowedTools: Bash', ['read', 'write']],
      ['description: Use when: the user says so\nExample: a second line\ntools: Read', ['read']],
      ["tools: ['codebase', 'search', 'editFiles']", ['read', 'write']],
    ];
    const registry = await registryOf(claude(forms.map(([form]) => `---\n${form}\n---\nText.\n`)));
    expect(forms.map((_, n) => registry.get(`a${n}`)?.tools)).toEqual(forms.map(([, tools]) => tools));
  });

  test('that is broken shows its file and line, is never unrestricted, and hides no other', async () => {
    const deep = `${'['.repeat(5_000)}${']'.repeat(5_000)}`;
    const aliases = Array.from(
      { length: 30 },
      (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}, *k${n}, *k${n}]`,
    ).join('\n');
    const broken = [
      '---\nname: a0\ntools: {read: [\n---\n',
      `---\nname: a1\ntools: ${deep}\n---\n`,
      `---\nname: a2\nk0: &k0 [Read]\n${aliases}\ntools: *k30\n---\n`,
      `---\nname: a3\ntools: Read\n---\n${'x'.repeat(600_000)}`,
    ];
    const utf16 = { '.claude/agents/a4.md': Buffer.from('\ufeff---\ntools: Read\n---\n', 'utf16le') };
    const registry = await registryOf({ ...claude(broken), ...utf16, ...agentFile('sound') });
    for (const n of [0, 1, 2, 3, 4]) {
      expect(['read'], `a${n}`).toEqual(expect.arrayContaining(registry.get(`a${n}`)?.tools ?? []));
      expect(registry.problems.map(({ file }) => file)).toContain(`.claude/agents/a${n}.md`);
    }
    expect(registry.problems.find(({ file }) => file.endsWith('a0.md'))!.line).toBe(3);
    expect(registry.get('sound')!.problems).toEqual([]);
  });

  test('has each slip marked on its own line', async () => {
    const slips: [string, number, RegExp][] = [
      ['name: a0\ncapabilities:\n  domians: [sql]', 4, /"domians" looks misspelled/],
      ['name: a1\ndescription Reviews SQL.\ntools: Read', 3, /"description" has no colon/],
      ['description Reviews SQL: slow queries.', 2, /"description" has no colon/],
      ['capabilities:\n  skills: [a, b\n\n  tools: [read]\nmodel: x', 3, /\[ on this line is never closed/],
      ['name: a4\nmodel: "big\n  and fast\n\n', 3, /" on this line is never closed/],
      ['name: a5\ndelegation:\n  allowed_targets: [ghost]', 4, /do not exist: ghost/],
      ['model: x\nname: implementer\ntools: Read', 3, /cannot write/],
    ];
    const registry = await registryOf(claude(slips.map(([front]) => `---\n${front}\n---\nText.\n`)));
    for (const [n, [, line, message]] of slips.entries()) {
      const first = registry.problems.find(({ file }) => file.endsWith(`a${n}.md`));
      expect(first, `slip ${n}`).toMatchObject({ line, message: expect.stringMatching(message) });
    }
    expect(registry.get('a0')!.domains).toEqual(['sql']);
    expect(registry.get('a1')).toMatchObject({ description: 'Reviews SQL.', tools: ['read'] });
    expect(registry.get('a2')!.description).toBe('Reviews SQL: slow queries.');
  });

  test("from the template keeps a built-in agent's tools, and one that is ignored or empty says so", async () => {
    const registry = await registryOf({
      'agents/implementer/AGENT.md': agentTemplate('implementer'),
      'agents/hidden/AGENT.md': agentTemplate('hidden'),
      'agents/blank/AGENT.md': '\n',
      '.gitignore': 'hidden/\n',
    });
    const { tools, instructions } = builtInAgents().find(({ id }) => id === 'implementer')!;
    expect(registry.fallback(true)).toMatchObject({
      tools,
      instructions: expect.stringContaining(instructions),
    });
    expect(registry.problems.filter(({ severity }) => severity !== 'info')).toMatchObject([
      { file: 'agents/hidden/AGENT.md', message: expect.stringContaining('Git ignores this file') },
      { file: 'agents/blank/AGENT.md', message: expect.stringContaining('empty') },
    ]);
  });

  test('that is damaged anywhere else keeps its restriction, or has a problem shown', async () => {
    const lines = [
      '---',
      'description: Reads.',
      'model: inherit',
      'tools: [read]',
      'skills: [a, b]',
      '---',
      'Text.',
    ];
    const junk = fc.string({
      unit: fc.constantFrom(...':-[]{}"\'#&*!|>%@`, \t\nab'),
      minLength: 1,
      maxLength: 4,
    });
    const damage = fc.tuple(fc.constantFrom(1, 2, 4, 6), fc.nat(20), junk);
    const texts = fc
      .sample(damage, { seed: 7, numRuns: 600 })
      .map(([at, column, text]) =>
        lines.with(at, lines[at]!.slice(0, column) + text + lines[at]!.slice(column)).join('\n'),
      );
    const registry = await registryOf(claude(texts));
    const loosened = texts.filter((_, n) => registry.get(`a${n}`)?.tools.some((tool) => tool !== 'read'));
    const vanished = texts.filter(
      (_, n) => !registry.get(`a${n}`) && !registry.problems.some(({ file }) => file.endsWith(`/a${n}.md`)),
    );
    expect({ loosened, vanished }).toEqual({ loosened: [], vanished: [] });
  });
});

describe('the registry', () => {
  const everywhere = {
    'agents/capability_registry.json': JSON.stringify({
      agents: { listed: { tools: ['read'] }, twin: { tools: ['exec'] } },
    }),
    '.claude/agents/deep/claude.md': '---\nname: claude\n---\n',
    '.claude/agents/README.md': '# Our agents\n',
    '.github/agents/hub.agent.md': '---\ndescription: From GitHub.\n---\n',
    'docs/AGENT.md': 'Write plainly.\n',
    '.gitignore': 'vendor\n',
    'vendor/agents/ignored/AGENT.md': '---\nname: ignored\n---\n',
    ...agentFile('twin', { tools: ['read'] }),
  };
  const own = ({ agents }: { agents: { id: string; source: string }[] }) =>
    agents.flatMap(({ id, source }) => (source === 'built-in' ? [] : id)).sort();

  test('reads every source, each with its switch, and a later one wins an id with a notice', async () => {
    const w = await openWindow({
      files: everywhere,
      settings: { agents: [{ id: 'mine', tools: ['read'] }] },
    });
    const registry = await w.engine.catalog.current();
    expect(own(registry)).toEqual(['claude', 'hub', 'listed', 'mine', 'twin']);
    expect(registry.get('twin')!.tools).toEqual(['read']);
    expect(registry.problems.map(({ message }) => message).join()).toMatch(/twin/);
    w.configure({ agentSources: { claude: false, registry: false, settings: false } });
    expect(own(await w.engine.catalog.current())).toEqual(['hub', 'twin']);
  });

  test('is exported in a form that reads back with the same rights', async () => {
    const first = await registryOf({
      'agents/a/AGENT.md': CLEAN,
      '.claude/agents/b.md': '---\ntools: Read, Bash(git *)\n---\n',
    });
    const second = await registryOf({ 'agents/capability_registry.json': JSON.stringify(first.export()) });
    for (const id of ['a', 'b']) {
      const { tools, removedTools, commandPatterns, approvals, delegation } = first.get(id)!;
      expect(second.get(id)).toMatchObject({ tools, removedTools, delegation });
      expect([second.get(id)!.commandPatterns, second.get(id)!.approvals]).toEqual([
        commandPatterns,
        approvals,
      ]);
    }
  });

  test.each(['../outside.jsonl', 'link/log.jsonl', '.git/hooks/pre-commit'])(
    'does not let the repository send the log to %s',
    async (path) => {
      const repository = UserRepository.create({
        'AGENT.md': `---\nagent_delegation:\n  log_path: ${path}\n---\n`,
      });
      symlinkSync(scratchFolder(), repository.path('link'));
      const { engine } = await openWindow({ repository });
      expect(await engine.audit.path()).toBe(repository.path('.git/deputy/audit.jsonl'));
      expect((await engine.catalog.current()).problems).toMatchObject([{ file: 'AGENT.md', line: 3 }]);
    },
  );

  test('scores 3 a domain, 2 a skill and 1 a tool, and rules out a conflicting limitation', async () => {
    const registry = await registryOf({
      ...agentFile('domain', { capabilities: { domains: ['sql'], tools: ['read', 'web'] } }),
      ...agentFile('skill', { capabilities: { skills: ['tuning'], tools: ['read', 'web'] } }),
      ...agentFile('barred', {
        capabilities: { domains: ['sql'], skills: ['tuning'], limitations: ['no_web_search'] },
      }),
    });
    const requirements = { domains: ['sql'], skills: ['tuning'], tools: ['web_search'] };
    const { candidates } = registry.route({ prompt: 'Look.', requirements, editing: false });
    expect(candidates.slice(0, 2).map(({ agent, score }) => [agent, score])).toEqual([
      ['domain', 4],
      ['skill', 3],
    ]);
    expect(candidates.map(({ agent }) => agent)).not.toContain('barred');
  });

  test("matches a skill by its words' stems, in any order within a clause", async () => {
    const registry = await registryOf(agentFile('smith', { skills: ['prompt_optimization'] }));
    const skillsIn = (prompt: string) => registry.route({ prompt, editing: false }).requirements.skills;
    expect(
      registry.route({ prompt: 'Optimize this prompt for better results', editing: false }),
    ).toMatchObject({
      best: 'smith',
      requirements: { skills: ['prompt_optimization'] },
    });
    expect(skillsIn('Explain the prompt. Then optimize the query.')).toEqual([]);
    const given = registry.route({
      prompt: 'Go.',
      requirements: { skills: ['optimize prompts'] },
      editing: false,
    });
    expect(given.candidates[0]).toMatchObject({ agent: 'smith', score: 2 });
  });

  test('picks among 500 agents by their text, with no model call', async () => {
    const crowd = Array.from(
      { length: 500 },
      (_, n) => `---\ndescription: Looks after service number${n}.\n---\n`,
    );
    const w = await openWindow({
      files: claude(crowd.with(321, '---\ndescription: Tunes slow Postgres queries.\n---\n')),
    });
    const { best } = (await w.engine.catalog.current()).route({
      prompt: 'Why is this postgres query slow?',
      editing: false,
    });
    expect([best, w.model.requests]).toEqual(['a321', []]);
  });
});
