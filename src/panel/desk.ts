import type { Event } from '../contract/events';
import type { Engine } from '../tasks/engine';
import type { Proposals } from '../verify/proposals';
import type { EditorAction } from './protocol/actions';

/** What the panel needs from the editor. Paths are relative to the workspace folder. */
export interface Desk {
  trusted(): boolean;
  /** Settings, models, trust or folders. */
  onDidChangeSetup: Event<void>;
  /** Files on disk, unsaved editors, or comments on a diff. */
  onDidChangeFiles: Event<void>;
  perform(action: EditorAction, engine: Engine | undefined): Promise<void>;
  /** Settles the model and the budget, and offers to save editors. False if the user backs out. */
  readyToDelegate(engine: Engine, options?: { model?: string }): Promise<boolean>;
  activeFile(engine: Engine): string | undefined;
  openFile(engine: Engine, path: string, line?: number): Promise<void>;
  /** A file as the user sees it, with its unsaved edits. */
  presentText(engine: Engine, path: string): Promise<string | undefined>;
  saveFiles(engine: Engine): Promise<void>;
  saveCommands(engine: Engine, commands: Proposals): Promise<void>;
  offerStep(plan: string, step: string): Promise<void>;
  exportFindings(source: string): Promise<void>;
  /** How many comments on a task's diff wait to be sent. */
  comments(task: string): number;
}
