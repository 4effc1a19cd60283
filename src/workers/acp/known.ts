/** An outside agent that speaks the Agent Client Protocol on its standard streams. */
export interface Runner {
  id: string;
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  /** What it may reach from the sandbox: its provider and its sign-in. */
  hosts: string[];
  /** Where it keeps its sessions and its sign-in. It may write there. A folder's name ends in `/`. */
  state: string[];
  /** What it may read and not change, since it would run that outside the sandbox when the user next starts it. */
  frozen: string[];
  /** The user's variables that it gets although they look like secrets. */
  variables?: RegExp;
  /** What makes it trust its folder, unless the repository has a file there that it would then obey. */
  trust?: { env: Record<string, string>; unless: string[] };
  /** The mode in which it asks before it acts, whatever the user's own default is. */
  mode?: string;
  /** Its own options for a session, which go in the protocol's `_meta`. */
  options?: Record<string, unknown>;
  /** Its counts of tokens are for the session so far, and not for one turn. */
  runningTotals?: boolean;
  install?: string;
  signIn?: string;
}

const within = (folder: string, names: string): string[] => names.split(' ').map((name) => folder + name);

export const KNOWN_RUNNERS: Runner[] = [
  {
    id: 'claude',
    name: 'Claude Agent',
    command: 'claude-agent-acp',
    args: [],
    env: {},
    hosts: ['api.anthropic.com', 'claude.ai', 'console.anthropic.com', 'platform.claude.com'],
    state: ['~/.claude/'],
    frozen: [
      '~/.claude.json',
      ...within('~/.claude/', 'settings.json CLAUDE.md agents/ commands/ hooks/ plugins/ skills/'),
    ],
    variables: /^(ANTHROPIC_|CLAUDE_CODE_OAUTH_TOKEN$)/,
    mode: 'default',
    // A repository's own settings could allow commands, or run hooks.
    options: {
      claudeCode: { options: { settingSources: ['user'], allowDangerouslySkipPermissions: false } },
    },
    install: '@agentclientprotocol/claude-agent-acp',
    signIn: 'Run `claude` in a terminal and use /login, or set ANTHROPIC_API_KEY.',
  },
  {
    id: 'codex',
    name: 'Codex',
    command: 'codex-acp',
    args: [],
    env: {},
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    state: ['~/.codex/'],
    frozen: within('~/.codex/', 'config.toml AGENTS.md hooks.json rules/'),
    variables: /^(OPENAI|CODEX)_API_KEY$/,
    mode: 'read-only',
    install: '@agentclientprotocol/codex-acp',
    signIn: 'Run `codex login` in a terminal.',
  },
  {
    id: 'gemini',
    name: 'Gemini CLI',
    command: 'gemini',
    args: ['--acp'],
    env: {},
    // In a folder that it does not trust, it connects to no MCP server, and so has no `report`.
    trust: { env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' }, unless: ['.gemini', '.env'] },
    hosts: ['generativelanguage', 'cloudcode-pa', 'oauth2', 'www'].map((name) => `${name}.googleapis.com`),
    state: ['~/.gemini/'],
    frozen: within('~/.gemini/', 'settings.json GEMINI.md .env commands/ extensions/ policies/'),
    variables: /^(GEMINI|GOOGLE)_API_KEY$/,
    mode: 'default',
    install: '@google/gemini-cli',
    signIn: 'Run `gemini` in a terminal and sign in, or set GEMINI_API_KEY.',
  },
  {
    id: 'opencode',
    name: 'opencode',
    command: 'opencode',
    args: ['acp'],
    env: {
      OPENCODE_PERMISSION: JSON.stringify({ edit: 'ask', bash: 'ask', webfetch: 'ask' }),
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    },
    hosts: ['opencode.ai', '*.opencode.ai', 'models.dev'],
    state: ['~/.local/share/opencode/', '~/.local/state/opencode/'],
    // It does not start unless its .gitignore is there, or can be written.
    frozen: ['~/.config/opencode/', '~/.config/opencode/.gitignore'],
    variables: /^OPENCODE_API_KEY$/,
    install: 'opencode-ai',
    signIn: 'Run `opencode auth login` in a terminal.',
  },
  {
    id: 'copilot',
    name: 'Copilot CLI',
    command: 'copilot',
    args: ['--acp'],
    env: {},
    hosts: ['*.githubcopilot.com', 'api.github.com'],
    state: ['~/.copilot/'],
    frozen: within('~/.copilot/', 'mcp-config.json agents/ hooks/'),
    variables: /^COPILOT_/,
    runningTotals: true,
    install: '@github/copilot',
    signIn: 'Run `copilot login` in a terminal, or set COPILOT_GITHUB_TOKEN.',
  },
];
