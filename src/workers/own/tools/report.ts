import { z } from 'zod';
import { LIMITS } from '../../../contract/limits';
import { findingSchema } from '../../../contract/task';
import { jsonSchemaOf } from '../../../models/input-schema';
import type { ToolSpec } from '../../../models/model';
import type { Assignment } from '../../worker';

const words = z.array(z.string().max(200)).max(50).optional();

export const reportedFinding = findingSchema.extend({
  quote: findingSchema.shape.quote.describe('The code at that line, copied exactly. It is looked up.'),
  absent: findingSchema.shape.absent.describe(
    'For something missing: text that the file lacks, or the path itself if the file is missing. It is looked up too, and quote may then be empty.',
  ),
});

export const reportSchema = z.object({
  status: z.enum(['success', 'partial', 'failed']),
  summary: z
    .string()
    .max(LIMITS.promptCharacters)
    .describe('The whole answer, in Markdown. The reader sees nothing else.'),
  findings: z.array(reportedFinding).max(LIMITS.findings).optional(),
  confidence: z.number().min(0).max(1).optional(),
  recommendations: z.array(z.string().max(10_000)).max(100).optional(),
  needs: z
    .object({ domains: words, skills: words, tools: words })
    .optional()
    .describe('Only if you lack something that the task needs, so that it can be handed over.'),
  commitMessage: z
    .string()
    .max(10_000)
    .optional()
    .describe('For all your changes so far: a short subject, a blank line, and a body that says why.'),
  reply: z
    .enum(['result', 'question', 'progress', 'refusal'])
    .optional()
    .describe('Only a result, the default, completes the work.'),
});
export type ReportInput = z.infer<typeof reportSchema>;

export const REPORT = 'report';

export function reportSpec({ peer, tools }: Assignment): ToolSpec {
  const offered = reportSchema.omit({
    ...(!peer && { reply: true }),
    ...(!tools.includes('write') && { commitMessage: true }),
  });
  return {
    name: REPORT,
    description: 'Ends the task with your answer. Use success only if all of it is done.',
    inputSchema: jsonSchemaOf(offered),
  };
}
