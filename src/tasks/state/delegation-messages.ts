import * as z from 'zod';
import { requirementsSchema } from '../../contract/agent';
import { changedFiles } from './record';
import type { Answered, Delegation, TaskRecord } from './record';

const envelope = {
  protocol_version: z.literal('1.0'),
  message_id: z.string().min(1),
  from_agent: z.string().min(1),
  to_agent: z.string().min(1),
  timestamp: z.iso.datetime(),
};

const requestSchema = z.object({
  ...envelope,
  message_type: z.literal('delegation_request'),
  task: z.object({ description: z.string().min(1), requirements: requirementsSchema }),
  context: z.record(z.string(), z.unknown()),
  reason: z.string().min(1),
});

const responseSchema = z.object({
  ...envelope,
  message_type: z.literal('delegation_response'),
  request_id: z.string().min(1),
  status: z.enum(['success', 'partial', 'failed']),
  result: z.object({
    output: z.string(),
    artifacts: z.array(z.string()),
    recommendations: z.array(z.string()),
  }),
  confidence: z.number().nullable(),
  metadata: z.object({ execution_time_seconds: z.number().nonnegative() }),
});

export type DelegationMessage = z.infer<typeof requestSchema> | z.infer<typeof responseSchema>;

/** Time in the queue does not count. */
export function executionSeconds(task: TaskRecord, delegation: Delegation, answered: Answered): number {
  return Math.max(0, answered.at - Math.max(delegation.at, task.startedAt ?? answered.at)) / 1000;
}

/** A request for each agent's turn at the task, followed by its response once there is one. */
export function delegationMessages(task: TaskRecord): DelegationMessage[] {
  return task.delegations.flatMap((delegation, index): DelegationMessage[] => {
    const { from, to, answered } = delegation;
    const { description, prompt, inputs, expectedOutput, acceptance } = task.request;
    const request = requestSchema.parse({
      protocol_version: '1.0',
      message_type: 'delegation_request',
      message_id: `${task.id}-${index + 1}-request`,
      from_agent: from,
      to_agent: to,
      task: { description, requirements: delegation.requirements },
      context: { prompt, scope: task.scope, inputs, expected_output: expectedOutput, acceptance },
      reason: delegation.reason,
      timestamp: new Date(delegation.at).toISOString(),
    });
    if (!answered) return [request];
    const response = responseSchema.parse({
      protocol_version: '1.0',
      message_type: 'delegation_response',
      message_id: `${task.id}-${index + 1}-response`,
      request_id: request.message_id,
      from_agent: to,
      to_agent: from,
      status: answered.status,
      result: {
        output: answered.output,
        artifacts: index === task.delegations.length - 1 ? changedFiles(task) : [],
        recommendations: answered.recommendations,
      },
      confidence: answered.confidence ?? null,
      metadata: { execution_time_seconds: executionSeconds(task, delegation, answered) },
      timestamp: new Date(answered.at).toISOString(),
    });
    return [request, response];
  });
}
