// A megabyte of data. It is a bundle of its own, imported on demand, so it shares no code with the rest.
import { getBuiltinModels } from '@earendil-works/pi-ai/providers/all';
import type { Api, Model } from '@earendil-works/pi-ai';

export const listedModels = (provider: string): Model<Api>[] =>
  getBuiltinModels(provider as Parameters<typeof getBuiltinModels>[0]);
