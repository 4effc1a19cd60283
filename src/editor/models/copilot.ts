// What Copilot's provider does beyond the editor's documented API, as read in Copilot 0.67.
import * as z from 'zod';
import type { TokenUsage } from '../../contract/usage';
import type { ModelInfo, ModelRef } from '../../models/model';

const DOLLARS_PER_CREDIT = 0.01;
const NANO = 1e-9;

/** These list models for their own chat sessions, some under live models' ids, and answer nothing. */
const SILENT_VENDORS = /^(copilotcli|claude-code|agent-host-.*)$/;
const FOR_THE_EDITOR_ALONE = /^copilot-dictation-/;

export function answersExtensions({ vendor, id }: ModelRef): boolean {
  return !SILENT_VENDORS.test(vendor) && ![vendor, id].some((name) => FOR_THE_EDITOR_ALONE.test(name));
}

/** Auto chooses a model by the text of the last user message, and throws if that has none. */
export const routesByText = ({ id }: ModelRef): boolean => id === 'auto';

/** Newer editors pass these on. The costs are for a million tokens. */
export interface Pricing {
  pricing?: string;
  inputCost?: number;
  outputCost?: number;
  cacheCost?: number;
}

export function billingOf(model: ModelRef & Pricing): Pick<ModelInfo, 'price' | 'billedByRequest'> {
  const { vendor, pricing = '', inputCost, outputCost, cacheCost } = model;
  const multiplier = /^([\d.]+)x$/.exec(pricing)?.[1];
  if (multiplier) return { billedByRequest: Number(multiplier) };
  if (inputCost !== undefined && outputCost !== undefined && pricing.includes('AIC')) {
    const dollars = (credits: number): number => credits * DOLLARS_PER_CREDIT;
    const cachedInput = cacheCost === undefined ? undefined : dollars(cacheCost);
    return { price: { input: dollars(inputCost), output: dollars(outputCost), cachedInput } };
  }
  // Auto has no price, and in an older editor no model has.
  return vendor === 'copilot' && !pricing ? { billedByRequest: 1 } : {};
}

export const USAGE_TYPE = 'usage';

const tokens = z.number().min(0);
const usageSchema = z.object({
  prompt_tokens: tokens,
  completion_tokens: tokens,
  prompt_tokens_details: z.object({ cached_tokens: tokens.nullish() }).nullish(),
  copilot_usage: z.object({ total_nano_aiu: tokens }).optional(),
});

/** Reads the data part that ends a whole answer. */
export function usageOf(data: Uint8Array): TokenUsage | undefined {
  try {
    const usage = usageSchema.parse(JSON.parse(new TextDecoder().decode(data)));
    return {
      inputTokens: usage.prompt_tokens,
      outputTokens: usage.completion_tokens,
      cachedTokens: usage.prompt_tokens_details?.cached_tokens ?? 0,
      cost: usage.copilot_usage && usage.copilot_usage.total_nano_aiu * NANO * DOLLARS_PER_CREDIT,
      estimated: false,
    };
  } catch {
    return undefined;
  }
}
