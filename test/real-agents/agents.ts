import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Block } from '../../src/models/model';
import { DIALECTS, type DialectName } from '../conformance/servers/strict-server';
import { call } from '../support/scripted-model';

export const KEY = 'the-key';

/** How one real agent is pointed at a stand-in, and how its model calls its tools. Paths are absolute. */
export interface RealAgent {
  dialect: DialectName;
  /** Writes its configuration, and returns its variables. Telemetry and updates are off. */
  configure(server: { baseUrl: string; model: string }): Record<string, string>;
  create(path: string, text: string): Block;
  run(command: string): Block;
  deputys(tool: string, input: object): Block;
}

function writeAtHome(path: string, text: string) {
  mkdirSync(dirname(join(homedir(), path)), { recursive: true });
  writeFileSync(join(homedir(), path), text);
}

/** Deputy is held to these rules in every turn. The provider checks only since the user last spoke. */
function checkPresentTurnOnly({ rules }, rule: string, field: 'contents' | 'messages') {
  const isKept = rules[rule];
  const speaks = ({ role, parts, content }) =>
    role === 'user' && [parts ?? content].flat().every((part) => !part.functionResponse && !part.tool_use_id);
  rules[rule] = (body, issued) =>
    isKept({ ...body, [field]: body[field].slice(body[field].findLastIndex(speaks)) }, issued);
}

export const AGENTS: Record<string, RealAgent> = {
  claude: {
    dialect: 'anthropic',
    configure: ({ baseUrl, model }) => ({
      ANTHROPIC_BASE_URL: baseUrl,
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_MODEL: model,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    }),
    create: (file_path, content) => call('Write', { file_path, content }),
    run: (command) => call('Bash', { command }),
    deputys: (tool, input) => call(`mcp__deputytools__${tool}`, input),
  },
  codex: {
    dialect: 'openai',
    configure({ baseUrl, model }) {
      const lines = [
        `model = "${model}"`,
        'model_provider = "stand-in"',
        'check_for_update_on_startup = false',
        'web_search = "disabled"',
        'analytics.enabled = false',
        'feedback.enabled = false',
        'features.plugins = false',
        'features.apps = false',
        '[model_providers.stand-in]',
        'name = "Stand-in"',
        `base_url = "${baseUrl}"`,
        'wire_api = "responses"',
        'env_key = "OPENAI_API_KEY"',
      ];
      writeAtHome('.codex/config.toml', lines.join('\n'));
      return { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: baseUrl };
    },
    create: (path, text) =>
      call('exec_command', {
        cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${text}*** End Patch\nEND`,
      }),
    run: (cmd) =>
      call('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'It writes.' }),
    deputys: (tool, input) => call(`mcp__deputytools/${tool}`, input),
  },
  gemini: {
    dialect: 'google',
    configure({ baseUrl, model }) {
      const settings = {
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: 'gemini-api-key' } },
      };
      // It asks for the latest Flash model, whichever is named.
      DIALECTS.google.chatUrl = /^\/v1beta\/models\/gemini-[\d.]+-flash:streamGenerateContent\?alt=sse$/;
      checkPresentTurnOnly(DIALECTS.google, 'the first call of each step is signed', 'contents');
      writeAtHome('.gemini/settings.json', JSON.stringify(settings));
      return { GOOGLE_GEMINI_BASE_URL: baseUrl, GEMINI_API_KEY: KEY, GEMINI_MODEL: model };
    },
    create: (file_path, content) => call('write_file', { file_path, content }),
    run: (command) => call('run_shell_command', { command }),
    deputys: (tool, input) => call(`mcp_deputytools_${tool}`, input),
  },
  opencode: {
    dialect: 'deepseek',
    configure({ baseUrl, model }) {
      const provider = {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: baseUrl, apiKey: KEY },
        models: { [model]: {} },
      };
      const config = {
        model: `stand-in/${model}`,
        provider: { 'stand-in': provider },
        autoupdate: false,
        share: 'disabled',
      };
      return {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        STAND_IN_BASE_URL: baseUrl,
      };
    },
    create: (filePath, content) => call('write', { filePath, content }),
    run: (command) => call('bash', { command, description: 'A command' }),
    deputys: (tool, input) => call(`deputytools_${tool}`, input),
  },
  copilot: {
    dialect: 'anthropic',
    configure({ baseUrl, model }) {
      checkPresentTurnOnly(DIALECTS.anthropic, 'its own calls follow their thinking', 'messages');
      return {
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
        COPILOT_PROVIDER_TYPE: 'anthropic',
        COPILOT_PROVIDER_BASE_URL: baseUrl,
        COPILOT_PROVIDER_API_KEY: KEY,
        COPILOT_MODEL: model,
      };
    },
    create: (path, file_text) => call('create', { path, file_text }),
    run: (command) => call('bash', { command, description: 'A command' }),
    deputys: (tool, input) => call(`deputytools-${tool}`, input),
  },
};
