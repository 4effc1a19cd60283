/** The wire formats that are bundled, by the library's names for them. */
export type Format =
  | 'anthropic-messages'
  | 'google-generative-ai'
  | 'mistral-conversations'
  | 'ollama'
  | 'openai-completions'
  | 'openai-responses';

export interface Provider {
  id: string;
  label: string;
  /** For a model that the catalogue does not know. */
  format: Format;
  needsKey: boolean;
  keyVariables: string[];
  /** Without one, the user has to give an address. */
  defaultAddress?: string;
  addressVariables: string[];
}

export const COMPATIBLE = 'openai-compatible';

function hosted(
  id: string,
  label: string,
  defaultAddress: string | undefined,
  keyVariable: string,
  more: Partial<Provider> = {},
): Provider {
  return {
    id,
    label,
    format: 'openai-completions',
    needsKey: true,
    keyVariables: [keyVariable],
    defaultAddress,
    addressVariables: [],
    ...more,
  };
}

const MESSAGES = { format: 'anthropic-messages' } as const;
const RESPONSES = { format: 'openai-responses' } as const;

/** In the order in which they are offered. It repeats a little of the library, which is slow to load. */
export const PROVIDERS: readonly Provider[] = [
  hosted('anthropic', 'Anthropic', 'https://api.anthropic.com', 'ANTHROPIC_API_KEY', {
    ...MESSAGES,
    addressVariables: ['ANTHROPIC_BASE_URL'],
  }),
  hosted('openai', 'OpenAI', 'https://api.openai.com/v1', 'OPENAI_API_KEY', {
    ...RESPONSES,
    addressVariables: ['OPENAI_BASE_URL'],
  }),
  hosted('google', 'Google Gemini', 'https://generativelanguage.googleapis.com/v1beta', 'GEMINI_API_KEY', {
    format: 'google-generative-ai',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    addressVariables: ['GOOGLE_GEMINI_BASE_URL'],
  }),
  hosted('openrouter', 'OpenRouter', 'https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY', {
    addressVariables: ['OPENROUTER_BASE_URL'],
  }),
  hosted('ollama', 'Ollama', 'http://127.0.0.1:11434', 'OLLAMA_API_KEY', {
    format: 'ollama',
    needsKey: false,
    addressVariables: ['OLLAMA_HOST'],
  }),
  {
    id: COMPATIBLE,
    label: 'An OpenAI-compatible server',
    format: 'openai-completions',
    needsKey: false,
    keyVariables: [],
    addressVariables: [],
  },
  hosted('mistral', 'Mistral', 'https://api.mistral.ai', 'MISTRAL_API_KEY', {
    format: 'mistral-conversations',
    addressVariables: ['MISTRAL_BASE_URL'],
  }),
  hosted('deepseek', 'DeepSeek', 'https://api.deepseek.com', 'DEEPSEEK_API_KEY', {
    addressVariables: ['DEEPSEEK_BASE_URL'],
  }),
  hosted('azure', 'Azure OpenAI', undefined, 'AZURE_OPENAI_API_KEY', {
    ...RESPONSES,
    addressVariables: ['AZURE_OPENAI_BASE_URL', 'AZURE_OPENAI_ENDPOINT'],
  }),
  hosted('ant-ling', 'Ant Ling', 'https://api.ant-ling.com/v1', 'ANT_LING_API_KEY'),
  hosted('baseten', 'Baseten', 'https://inference.baseten.co/v1', 'BASETEN_API_KEY'),
  hosted('cerebras', 'Cerebras', 'https://api.cerebras.ai/v1', 'CEREBRAS_API_KEY'),
  hosted('fireworks', 'Fireworks', 'https://api.fireworks.ai/inference/v1', 'FIREWORKS_API_KEY'),
  hosted('groq', 'Groq', 'https://api.groq.com/openai/v1', 'GROQ_API_KEY'),
  hosted('huggingface', 'Hugging Face', 'https://router.huggingface.co/v1', 'HF_TOKEN'),
  hosted('meta', 'Meta', 'https://api.meta.ai/v1', 'META_API_KEY', RESPONSES),
  hosted('minimax', 'MiniMax', 'https://api.minimax.io/anthropic', 'MINIMAX_API_KEY', MESSAGES),
  hosted(
    'minimax-cn',
    'MiniMax (China)',
    'https://api.minimaxi.com/anthropic',
    'MINIMAX_CN_API_KEY',
    MESSAGES,
  ),
  hosted('moonshotai', 'Moonshot AI', 'https://api.moonshot.ai/v1', 'MOONSHOT_API_KEY'),
  hosted('moonshotai-cn', 'Moonshot AI (China)', 'https://api.moonshot.cn/v1', 'MOONSHOT_API_KEY'),
  hosted('nvidia', 'NVIDIA', 'https://integrate.api.nvidia.com/v1', 'NVIDIA_API_KEY'),
  hosted('together', 'Together', 'https://api.together.ai/v1', 'TOGETHER_API_KEY'),
  hosted(
    'vercel-ai-gateway',
    'Vercel AI Gateway',
    'https://ai-gateway.vercel.sh',
    'AI_GATEWAY_API_KEY',
    MESSAGES,
  ),
  hosted('xai', 'xAI', 'https://api.x.ai/v1', 'XAI_API_KEY', RESPONSES),
  hosted('xiaomi', 'Xiaomi', 'https://api.xiaomimimo.com/v1', 'XIAOMI_API_KEY'),
  hosted('zai', 'Z.AI', 'https://api.z.ai/api/coding/paas/v4', 'ZAI_API_KEY'),
];

export const providerNamed = (id: string): Provider | undefined => PROVIDERS.find((each) => each.id === id);

export const firstSet = (variables: string[]): string | undefined =>
  variables.map((name) => process.env[name]?.trim()).find(Boolean);
