// Large, so it is only ever imported on demand.
import { getBuiltinModels } from '@earendil-works/pi-ai/providers/all';
import type { Api, Model } from '@earendil-works/pi-ai';

export const listedModels = (provider: string): Model<Api>[] =>
  getBuiltinModels(provider as Parameters<typeof getBuiltinModels>[0]);
