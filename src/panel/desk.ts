import type { Event } from '../contract/events';
import type { Engine } from '../tasks/engine';
import type { ConflictFile } from '../tasks/merge/conflicts';
import type { Proposals } from '../verify/proposals';
import type { Action, EditorAction } from './protocol/actions';

export interface MergeView {
  /** `completion` hands the result in. */
  open(engine: Engine, file: ConflictFile, completion: Action): Promise<void>;
  /** What the user has made of the file. Nothing if they want to go on with it. */
  complete(file: ConflictFile): Promise<Uint8Array | undefined>;
  forget(file: ConflictFile): Promise<void>;
}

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
  saveFiles(engine: Engine, paths: string[]): Promise<void>;
  mergeView: MergeView;
  saveCommands(engine: Engine, commands: Proposals): Promise<void>;
  offerStep(plan: string, step: string): Promise<void>;
  exportFindings(source: string): Promise<void>;
  /** How many comments on a task's diff wait to be sent. */
  comments(task: string): number;
}
