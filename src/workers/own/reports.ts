import * as z from 'zod';
import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import type { CheckedFinding } from '../../contract/task';
import { withoutNulls } from '../../models/input-schema';
import { findGaps } from '../../verify/completeness';
import { checkFindings, tidyPath } from '../../verify/evidence';
import type { Assignment, ChildEnding, Report } from '../worker';
import { reportedFinding, reportSchema, type ReportInput } from './tools/report';
import type { ToolOutput } from './tools/tool';

/** Findings are parsed one by one, so that a bad one spoils no other. */
const envelope = reportSchema.extend({ findings: z.array(z.unknown()).max(LIMITS.findings).default([]) });

const MEND =
  'The rest of your report is kept. You have one chance to mend these: call report again with an empty summary and only the corrected findings. Leave out any that you withdraw.';

/** Receives a child's reports, and checks them against the code and the assignment. */
export class ReportDesk {
  /** Some of its findings were handed back to be mended. It stands if nothing better comes. */
  draft?: Report;

  constructor(
    private readonly assignment: Assignment,
    private readonly read: (path: string) => Promise<string | undefined>,
  ) {}

  /** Gives the report, or what to tell the child. */
  async receive(input: unknown, mayMend: boolean): Promise<Report | { objection: string }> {
    const { draft } = this;
    const parsed = envelope.safeParse({ ...draft, findings: [], ...Object(withoutNulls(input)) });
    if (!parsed.success) {
      return { objection: `The report is not valid. Send it again.\n${z.prettifyError(parsed.error)}` };
    }
    const each = parsed.data.findings.map((finding) => reportedFinding.safeParse(finding));
    const malformed = each.flatMap(({ error }, index) =>
      error ? `Finding ${index + 1} was left out: ${z.prettifyError(error).replace(/\s+/g, ' ')}` : [],
    );
    const given = each.flatMap(({ data }) => data ?? []);
    const standing = (draft?.findings ?? []).filter(
      (old) =>
        old.evidence !== 'unsupported' &&
        !given.some(
          ({ path, quote, absent }) =>
            tidyPath(path) === old.path && quote === old.quote && absent === old.absent,
        ),
    );
    const summary = parsed.data.summary.trim() ? parsed.data.summary : (draft?.summary ?? '');
    const report = await this.check({ ...parsed.data, summary, findings: given }, standing);
    report.gaps.push(...malformed);

    const unsupported = report.findings.filter(({ evidence }) => evidence === 'unsupported');
    const problems = [...malformed, ...unsupported.map(whyUnsupported)];
    if (problems.length === 0 || draft || !mayMend) return report;
    this.draft = report;
    return { objection: [...problems, MEND].join('\n') };
  }

  async check(input: ReportInput, standing: CheckedFinding[] = []): Promise<Report> {
    const { findings = [], recommendations = [], reply, commitMessage, ...rest } = input;
    const { peer, tools } = this.assignment;
    const quoted = await checkFindings(findings, this.read);
    const looked = await Promise.all(quoted.map((finding) => this.checkAbsence(finding)));
    const checked = {
      ...rest,
      recommendations,
      findings: [...standing, ...looked].slice(0, LIMITS.findings),
    };
    return {
      ...checked,
      ...(peer && { reply }),
      ...(tools.includes('write') && commitMessage?.trim() && { commitMessage: commitMessage.trim() }),
      gaps: findGaps(this.assignment, checked),
    };
  }

  private async checkAbsence(finding: CheckedFinding): Promise<CheckedFinding> {
    const { path, quote, absent, line } = finding;
    if (!absent?.trim()) return finding;
    try {
      const text = await this.read(path);
      const lacks = tidyPath(absent) === path ? text === undefined : text?.includes(absent.trim()) === false;
      if (!lacks) return { ...finding, evidence: 'unsupported' };
      const lines = text?.split('\n').length ?? 1;
      return quote.trim()
        ? finding
        : { ...finding, line: Math.min(Math.max(line, 1), lines), evidence: 'confirmed' };
    } catch (error) {
      if (!(error instanceof DeputyError)) throw error;
      return { ...finding, evidence: 'unsupported' };
    }
  }
}

function whyUnsupported({ path, line, quote, absent }: CheckedFinding): string {
  const shown = (text: string): string => JSON.stringify(text.slice(0, 200));
  const faults = [
    (quote.trim() || !absent) && `the quotation ${shown(quote)} was not found`,
    absent && `${shown(absent)} could not be shown to be absent`,
  ];
  return `${path}:${line}: ${faults.filter(Boolean).join(', or ')}.`;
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
