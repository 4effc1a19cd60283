import { z } from 'zod';

export const DEFAULT_CONTEXT_TOKENS = 32_768;
export const SMALLEST_CONTEXT_TOKENS = 4_096;

/** An address as people paste it, turned into the base that `/chat/completions` is added to. */
export function baseUrlOf(typed: string): string | undefined {
  if (!URL.canParse(typed.trim())) return undefined;
  const url = new URL(typed.trim());
  if (!/^https?:$/.test(url.protocol) || url.username || url.password || url.search) return undefined;
  const path = url.pathname.replace(/\/+$/, '');
  return url.origin + (path === '' ? '/v1' : path.replace(/\/chat\/completions$/, ''));
}

const connectionSchema = z.object({
  baseUrl: z.string().transform(baseUrlOf).pipe(z.string()),
  model: z.string().trim().min(1),
  contextTokens: z.number().int().min(SMALLEST_CONTEXT_TOKENS).default(DEFAULT_CONTEXT_TOKENS),
});

/** One model at an OpenAI-compatible endpoint. */
export type Connection = z.infer<typeof connectionSchema>;

/** Undefined for an entry that is not valid, which the settings editor marks. */
export function connectionOf(entry: unknown): Connection | undefined {
  return connectionSchema.safeParse(entry).data;
}

export function modelIdOf({ model, baseUrl }: Connection): string {
  return `${model}@${baseUrl.replace(/^https?:\/\/|\/v1$/g, '')}`;
}
