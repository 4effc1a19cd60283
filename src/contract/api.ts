import type { Agent, Requirements, Route } from './agent';
import type { Event } from './events';
import type { Peer, PeerHandle, PeerWork, Receipt } from './peer';
import type { Review, ReviewRequest } from './review';
import type { Ranked, Rival } from './rivals';
import type { MergeResult, Step, Task, TaskRequest, Verdict } from './task';
import type { TranscriptEntry } from './transcript';

/** Names a workspace folder by its path, URI or name. Without it, the first is meant. */
export interface InFolder {
  folder?: string;
}

export interface PeerLetter extends InFolder {
  agent: string;
  text: string;
  from?: string;
  /** The work that this message continues. */
  work?: string;
}

/** What `activate` returns. No call opens a dialog: a refusal rejects with an `Error` that has a `code`. */
export interface DeputyApi {
  /** Resolves once accepted, not once finished. */
  delegate(request: TaskRequest): Promise<Task>;
  wait(ids?: string[], options?: { timeoutSeconds?: number }): Promise<Task[]>;
  list(): Promise<Task[]>;
  cancel(id: string): Promise<Task>;
  /** Resolves with a new handle. */
  followUp(id: string, prompt: string, more?: Pick<TaskRequest, 'scope' | 'proposeScope'>): Promise<Task>;
  resume(id: string): Promise<Task>;
  /** With `tests: false` it resolves as soon as `result` is known, without the runs that give `tests`. */
  verify(ids: string[], options?: { tests?: boolean }): Promise<Verdict>;
  merge(
    ids: string[],
    options?: { commit?: boolean; override?: string; confirmBranch?: boolean },
  ): Promise<MergeResult>;
  undoMerge(options?: InFolder): Promise<MergeResult>;
  discard(id: string): Promise<void>;
  restore(id: string): Promise<Task>;
  /** Starts 2 to 5 attempts at one task. Resolves once accepted. */
  compete(request: TaskRequest, rivals: Rival[]): Promise<Task[]>;
  /** Best first. It runs the checks, and asks no model. */
  rank(ids: string[]): Promise<Ranked[]>;
  /** Resolves once finished. */
  review(request: ReviewRequest): Promise<Review>;
  /** Challenges the open errors and warnings of a review, and resolves once that is finished. */
  challenge(review: string): Promise<Review>;
  /** `source` is a review or a task. Without `findings`, all that stand. Resolves once accepted. */
  fix(source: string, findings?: string[]): Promise<Task>;
  dismiss(source: string, findings: string[], options?: { undo?: boolean }): Promise<Review>;
  /** Resolves once accepted. */
  investigate(question: string, options?: InFolder): Promise<Task>;
  transcript(id: string): Promise<TranscriptEntry[]>;
  cleanUp(): Promise<{ freed: number; kept: { path: string; reason: string }[] }>;
  agents(options?: InFolder): Promise<Agent[]>;
  route(request: { prompt: string; from?: string; requirements?: Requirements } & InFolder): Promise<Route>;
  /** Starts nothing. */
  plan(objective: string, options?: InFolder): Promise<{ steps: Step[] }>;
  peers(options?: InFolder): Promise<Peer[]>;
  send(letter: PeerLetter): Promise<Receipt>;
  invoke(letter: PeerLetter): Promise<PeerHandle>;
  waitForPeer(handle: PeerHandle, options?: { timeoutSeconds?: number }): Promise<PeerWork>;
  onDidChangeTask: Event<Task>;
}
