import * as z from 'zod';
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
  reproduction: findingSchema.shape.reproduction.describe(
    'Proof of a defect: a few small new files, and a command that fails because of it and passes once it is mended. Deputy runs it twice on a clean copy of the code. It may not change existing files.',
  ),
  upholds: findingSchema.shape.upholds.describe('The id of the claim that this finding bears out.'),
  refutes: findingSchema.shape.refutes.describe('The id of the claim that this finding shows to be false.'),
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

export function reportSpec({ peer, challenger, tools }: Assignment): ToolSpec {
  const finding = reportedFinding.omit({
    ...(!challenger && { upholds: true, refutes: true }),
    ...((tools.includes('write') || !tools.includes('exec')) && { reproduction: true }),
  });
  const offered = reportSchema.extend({ findings: z.array(finding).optional() }).omit({
    ...(!peer && { reply: true }),
    ...(!tools.includes('write') && { commitMessage: true }),
  });
  return {
    name: REPORT,
    description: 'Ends the task with your answer. Use success only if all of it is done.',
    inputSchema: jsonSchemaOf(offered),
  };
}
