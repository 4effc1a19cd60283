import type { Group } from '../../contract/group';
import type { PeerMessage } from '../../contract/peer';
import type { Activity, Usage } from '../../contract/transcript';
import type { CommitId } from '../../git/core/ids';
import type { Landing } from '../../git/landing/landing';
import type { Snapshot } from '../../git/snapshots/snapshot';
import type { Verification } from '../../verify/verdict';
import type { Capture } from '../../workspace/task-workspace';
import type { Answered, Delegation, Ending, Grant, Place, TaskRecord, WaitReason } from './record';

export interface MergeRecord {
  id: string;
  place: Place;
  at: number;
  tasks: string[];
  landing: Landing;
}

/** The intent to change the user's files, written before the first of them is touched. */
export interface LandingClaim extends MergeRecord {
  window: string;
  /** The merge that this reverses. */
  undoes?: string;
  /** Logged once it has landed. */
  audit: { files: string[]; override?: { reason: string; despite: string[] } } & Record<string, unknown>;
}

export type StoredVerification = Verification & { at: number };

export type TaskEvent = { id: string } & (
  | { type: 'task-started'; at: number; snapshot: Snapshot; base: CommitId }
  | { type: 'task-waiting'; on?: WaitReason }
  | { type: 'task-noticed'; text: string }
  | { type: 'task-handed-over'; answered: Answered; next: Delegation; grant: Grant; maxRounds: number }
  | { type: 'task-validated'; validator: string; approved: boolean }
  | { type: 'task-stop-requested' }
  /** Its window died, and this one winds it up. */
  | { type: 'task-adopted'; window: string }
  | { type: 'task-finished'; at: number; ending: Ending; usage: Usage; activity: Activity }
  | { type: 'task-superseded'; at: number; by: string }
  | { type: 'task-merged' | 'task-discarded'; at: number }
  | { type: 'task-reopened'; behind: string[] }
  | { type: 'task-expired' }
  | { type: 'scope-granted'; scope: string[] }
  | { type: 'model-changed'; model: string }
  | { type: 'result-captured'; result: Capture }
  | { type: 'capture-failed'; reason: string }
  | { type: 'worktree-opened'; path: string; visited?: boolean }
  | { type: 'worktree-released' }
);

/** Journal format 1. A field may be added; changing or removing one needs a new format and a migration. */
export type JournalEvent =
  | TaskEvent
  | { type: 'task-accepted'; task: TaskRecord }
  /** Restates a settled task before it is reopened, for windows that have not loaded it. */
  | { type: 'task-recalled'; task: TaskRecord }
  | { type: 'verified'; verification: StoredVerification }
  | { type: 'landing-started'; claim: LandingClaim }
  | { type: 'landing-ended'; checkout: string; landed: boolean }
  | { type: 'group-saved'; place: Place; group: Group }
  | { type: 'peer-messaged'; peer: string; agent: string; place: Place; message: PeerMessage }
  | { type: 'history-expired'; at: number; before: number };
