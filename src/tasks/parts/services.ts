import type { Settings } from '../../contract/settings';
import type { Models } from '../../models/model';
import type { Timing } from '../../models/traffic';
import type { ExternalTool } from '../../workers/worker';

/** What the engine needs from the editor. Paths are absolute. */
export interface Services {
  folders(): string[];
  trusted(): boolean;
  settings(folder?: string): Settings;
  models: Models;
  editorTools(): ExternalTool[];
  unsavedFiles(): string[];
  /** Terminals' folders and open documents. */
  openPaths(): string[];
  /** A folder of the user's, outside every repository. */
  userDir: string;
  /** The extension's `dist` folder. */
  assets?: string;
  timing?: Partial<Timing>;
  log(message: string): void;
}
