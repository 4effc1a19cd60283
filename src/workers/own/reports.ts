import { z } from 'zod';
import type { CheckedFinding } from '../../contract/task';
import { withoutNulls } from '../../models/input-schema';
import { findGaps } from '../../verify/completeness';
import { checkFindings } from '../../verify/evidence';
import type { Assignment, ChildEnding, Report } from '../worker';
import { reportSchema, type ReportInput } from './tools/report';
import type { ToolOutput } from './tools/tool';

/** Receives a child's reports, and checks them against the code and the assignment. */
export class ReportDesk {
  /** Handed back to be mended. It stands if nothing better comes. */
  draft?: Report;

  constructor(
    private readonly assignment: Assignment,
    private readonly read: (path: string) => Promise<string | undefined>,
  ) {}

  /** Gives the report, or what to tell the child. */
  async receive(input: unknown, mayMend: boolean): Promise<Report | { objection: string }> {
    const parsed = reportSchema.safeParse(withoutNulls(input));
    if (!parsed.success) {
      return { objection: `The report is not valid. Send it again.\n${z.prettifyError(parsed.error)}` };
    }
    const report = await this.check(parsed.data);
    const unsupported = report.findings.filter((finding) => finding.evidence === 'unsupported');
    if (unsupported.length === 0 || this.draft || !mayMend) return report;
    this.draft = report;
    return { objection: objectionTo(unsupported) };
  }

  async check({ findings = [], recommendations = [], reply, ...rest }: ReportInput): Promise<Report> {
    const checked = { ...rest, recommendations, findings: await checkFindings(findings, this.read) };
    return { ...checked, ...(this.assignment.peer && { reply }), gaps: findGaps(this.assignment, checked) };
  }
}

function objectionTo(unsupported: CheckedFinding[]): string {
  return [
    'These quotations were not found in their files:',
    ...unsupported.map(({ path, line, quote }) => `- ${path}:${line} ${JSON.stringify(quote.slice(0, 200))}`),
    'You have one chance to mend this. Copy each quotation exactly or drop its finding, and send the whole report again.',
  ].join('\n');
}

export function receiptFor(received: Report | { objection: string }): ToolOutput {
  return 'objection' in received ? { ok: false, text: received.objection } : { ok: true, text: 'Received.' };
}

export function isEmpty({ summary, findings, needs }: Report): boolean {
  return (
    !summary.trim() && findings.length === 0 && !Object.values(needs ?? {}).some((words) => words.length > 0)
  );
}

export function endingOf(report: Report): ChildEnding {
  return isEmpty(report)
    ? { kind: 'failed', cause: 'empty', message: 'Its report was empty.' }
    : { kind: 'reported', report };
}
