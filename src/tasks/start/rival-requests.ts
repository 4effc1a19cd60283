import { DeputyError, parseRequest } from '../../contract/errors';
import { rivalsSchema } from '../../contract/rivals';
import { taskRequestSchema } from '../../contract/task';
import type { TaskRequest } from '../../contract/task';
import { asksToEdit } from './rights';

/** The request of each attempt. A rival's own model or runner replaces both of the shared request's. */
export function rivalRequests(input: unknown, rivals: unknown): TaskRequest[] {
  const request = parseRequest(taskRequestSchema, input, 'The request');
  const choices = parseRequest(rivalsSchema, rivals, 'The list of rivals');
  if (!asksToEdit(request)) {
    throw new DeputyError(
      'invalid-request',
      'Attempts are compared by running your checks on their changes, so they need an edit scope.',
    );
  }
  return choices.map(({ model, runner, agent = request.agent }) => ({
    ...request,
    agent,
    ...((model ?? runner) !== undefined && { model, runner }),
  }));
}
