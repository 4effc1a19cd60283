import type { Readable } from 'node:stream';

/** What passes between a job and its caller while it runs. */
export interface Tether<Note = never> {
  signal?: AbortSignal;
  input?: Readable;
  tell?: (note: Note) => void;
}

/** Work that starts a process or walks a tree. It may be done in the launcher, so its request, notes and result are plain data. */
export interface Job<Request, Result, Note = never> {
  name: string;
  /** It keeps a core busy for long and has no time limit, so a second launcher does it, at a lower priority. */
  bulk?: boolean;
  run(request: Request, tether: Tether<Note>): Promise<Result>;
}

export type Lane = 'prompt' | 'bulk';

export type Order =
  | { type: 'run'; id: number; name: string; request: unknown }
  | { type: 'input'; id: number; chunk: Buffer | null }
  | { type: 'abort'; id: number };

export type Reply =
  | { type: 'ready' }
  | { type: 'note'; id: number; note: unknown }
  | { type: 'result'; id: number; result: unknown }
  | { type: 'failure'; id: number; message: string; code?: string };
