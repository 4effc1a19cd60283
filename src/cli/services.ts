import { fileURLToPath } from 'node:url';
import { connectedModels, modelNamed } from '../models/connected/models';
import type { Services } from '../tasks/parts/services';
import type { GlobalOptions } from './answer';
import { workspaceFolder } from './folder';
import { loadSettings } from './settings-files';

/** This code is bundled into `dist/cli/`. */
export function inPackage(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** What an editor would give the engine, from files and the environment. */
export async function terminalServices(
  options: GlobalOptions,
): Promise<{ services: Services; folder: string; problems: string[] }> {
  const { folder } = await workspaceFolder(options);
  const { settings: stored, connectedModels: entries, userDir, problems } = await loadSettings(folder);
  const { model } = options;
  const settings = model ? { ...stored, model, planner: { model } } : stored;
  const services: Services = {
    folders: () => [folder],
    // Running a command in a folder is what trusting it is in the editor. Its settings still need approval.
    trusted: () => true,
    settings: () => settings,
    models: { ...connectedModels(() => [entries ?? []].flat()), find: modelNamed },
    editorTools: () => [],
    unsavedFiles: () => [],
    openPaths: () => [],
    userDir,
    assets: inPackage('dist'),
    log: () => undefined,
  };
  return { services, folder, problems };
}
