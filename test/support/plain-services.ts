import { defaultSettings } from '../../src/contract/settings';
import type { Model } from '../../src/models/model';
import type { Services } from '../../src/tasks/parts/services';

/** For an engine in a process of its own, with no test runner. */
export function plainServices(
  folder: string,
  userDir: string,
  model: Model,
  values: Parameters<typeof defaultSettings>[0],
): Services {
  const settings = defaultSettings({ approvals: 'run', sandbox: 'off', ...values });
  return {
    folders: () => [folder],
    trusted: () => true,
    settings: () => settings,
    models: { list: async () => [model] },
    editorTools: () => [],
    unsavedFiles: () => [],
    openPaths: () => [],
    userDir,
    log: console.error,
  };
}
