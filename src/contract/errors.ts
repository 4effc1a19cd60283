import * as z from 'zod';

export type ErrorCode =
  | 'invalid-request'
  | 'unknown-task'
  | 'unknown-agent'
  | 'scope-overlap'
  | 'limit-exceeded'
  | 'no-model'
  | 'no-repository'
  | 'not-verified'
  | 'stale'
  | 'checks-failed'
  | 'conflict'
  | 'out-of-scope'
  | 'in-use'
  | 'storage';

/** What a caller needs to offer a way out. */
export interface ErrorDetails {
  files?: string[];
  tasks?: string[];
  remedy?: 'merge-anyway' | 'plain-merge' | 'confirm-branch' | 'save-files';
}

/** A refusal. Its message names the cause and the way out, and is fit to show to a user or a model. */
export class DeputyError extends Error {
  override readonly name = 'DeputyError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node or Deputy error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

export function parseRequest<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  what: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const tooBig = parsed.error.issues.every((issue) => issue.code === 'too_big' && issue.origin !== 'number');
  throw new DeputyError(
    tooBig ? 'limit-exceeded' : 'invalid-request',
    `${what} is not valid.\n${z.prettifyError(parsed.error)}`,
  );
}
