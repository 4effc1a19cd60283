import type { ToolClass } from '../contract/agent';
import type { StoredEntry } from '../contract/conversation';
import type { ReplyKind } from '../contract/peer';
import type { CheckedFinding } from '../contract/task';
import type { Activity } from '../contract/transcript';
import type { TokenUsage } from '../contract/usage';
import type { FailureCause, Trouble } from '../models/failures';
import type { Model } from '../models/model';
import type { Traffic } from '../models/traffic';
import type { ChecksOutcome, CommandOutcome } from '../workspace/task-commands';
import type { TaskWorkspace } from '../workspace/task-workspace';

/** Whatever does a task's work. */
export interface Worker {
  /** Resolves once the child has reported, failed or been stopped. Never throws. */
  work(assignment: Assignment, host: ChildHost): Promise<ChildOutcome>;
}

/** All that a child knows of its job. */
export interface Assignment {
  description: string;
  prompt: string;
  expectedOutput?: string;
  acceptance?: string[];
  /** Attached files, relative to the workspace folder. */
  inputs: string[];
  agent: { id: string; instructions: string; limitations: string[] };
  /** Predecessors' reports and the like. Framed as untrusted. */
  context: { title: string; text: string }[];
  /** How the attempt before this one ended. With `own`, this agent made it, and `history` holds it. */
  earlierAttempt?: { agent: string; own: boolean; ending: string };
  /** The conversation so far, possibly cut off in the middle of a call. */
  history: StoredEntry[];
  tools: ToolClass[];
  /** By tool name. */
  removedTools: string[];
  maxRounds: number;
  /** A limit on its time that a user or an agent file has set. */
  seconds?: number;
  /** The commands that will judge its changes. */
  checks: string[];
  /** Of the latest commits, to show the repository's style. */
  commitSubjects: string[];
  /** The agents that the delegate tool may name. */
  delegates: { id: string; description: string }[];
  /** A peer's report says what kind of reply it is. */
  peer?: boolean;
  /** Its findings answer those of a reviewer. */
  challenger?: boolean;
  reasoningEffort?: string;
  modelOptions?: Record<string, unknown>;
  allowPrivateAddresses: boolean;
  sandboxed: boolean;
}

export interface ExternalTool {
  name: string;
  description: string;
  inputSchema?: object;
  invoke(input: object, signal: AbortSignal): Promise<string>;
}

/** What the engine lends to a running child. */
export interface ChildHost {
  /** Asked each round, so that a change of model takes effect. */
  model(): Promise<Model>;
  /** Asked once, after the model has gone stale. */
  reselectModel(): Promise<Model>;
  traffic: Traffic;
  workspace: TaskWorkspace;
  signal: AbortSignal;
  /** A default time limit does not run meanwhile, as a slow model is still making progress. */
  waitForModel<Value>(answer: () => Promise<Value>): Promise<Value>;
  /** What counts against `Assignment.seconds` so far. */
  secondsWorked(): number;
  /** What the user has sent since this was last asked. */
  takeMessages(): string[];
  externalTools: ExternalTool[];
  /** Serves web_search. */
  searchTool?: ExternalTool;
  /** The folders and files that the task starts from, in at most so many characters. */
  outline(characters: number): Promise<string>;
  /** The project's instructions for these paths that have not been handed out yet. */
  instructionsFor(paths: string[]): Promise<{ path: string; text: string }[]>;
  approve(request: { kind: 'url' | 'tool'; subject: string }): Promise<boolean>;
  runCommand(
    command: string,
    timeoutSeconds: number | undefined,
  ): Promise<CommandOutcome | { declined: string }>;
  /** Absent when the user has set no checks. */
  runChecks?(): Promise<ChecksOutcome | { declined: string }>;
  requestScope(patterns: string[], reason: string): Promise<{ granted: boolean; message: string }>;
  /** Throws a DeputyError when refused. */
  delegate(request: { agent: string; description: string; prompt: string }): Promise<string>;
  onEvent(event: ChildEvent): void;
}

export type ChildEvent =
  | { kind: 'entries'; entries: StoredEntry[] }
  /** Streamed text. The whole of it follows as an entry. */
  | { kind: 'delta'; of: 'text' | 'thinking'; text: string }
  /** Such as "Reading src/a.ts". */
  | { kind: 'action'; text: string }
  | { kind: 'round'; number: number }
  | { kind: 'request'; usage: TokenUsage }
  | { kind: 'waiting'; on: 'rate-limit' | 'budget' | undefined }
  | { kind: 'wrote'; path: string };

export interface Report {
  status: 'success' | 'partial' | 'failed';
  summary: string;
  findings: CheckedFinding[];
  confidence?: number;
  recommendations: string[];
  needs?: { domains?: string[]; skills?: string[]; tools?: string[] };
  reply?: ReplyKind;
  /** Proposed for its changes: a subject, then a blank line and a body. */
  commitMessage?: string;
  /** What the assignment asked for and the report does not seem to address. */
  gaps: string[];
}

export type ChildEnding =
  /** Running out of rounds or time, or going in circles, gives a partial report. */
  | { kind: 'reported'; report: Report }
  | { kind: 'aborted' }
  | { kind: 'failed'; cause: FailureCause; trouble?: Trouble; message: string };

export type ChildOutcome = { activity: Activity } & ChildEnding;
