// Brings three SDKs. It is a bundle of its own, imported on demand, so it shares no code with the rest.
import type * as pi from '@earendil-works/pi-ai';
import { streamSimple as anthropic } from '@earendil-works/pi-ai/api/anthropic-messages';
import { streamSimple as google } from '@earendil-works/pi-ai/api/google-generative-ai';
import { streamSimple as mistral } from '@earendil-works/pi-ai/api/mistral-conversations';
import { streamSimple as completions } from '@earendil-works/pi-ai/api/openai-completions';
import { streamSimple as responses } from '@earendil-works/pi-ai/api/openai-responses';

export { normalizeContext } from '@earendil-works/pi-ai/utils/transcript';

export const STREAMS = {
  'anthropic-messages': anthropic,
  'google-generative-ai': google,
  'mistral-conversations': mistral,
  'openai-completions': completions,
  'openai-responses': responses,
} as Record<string, pi.StreamFunction<pi.Api, pi.SimpleStreamOptions>>;
