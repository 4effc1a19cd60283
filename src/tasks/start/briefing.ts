import type { Report } from '../../workers/worker';
import { changedFiles, endingOf } from '../state/record';
import type { TaskRecord } from '../state/record';

/** Shown to a child as untrusted material. */
export type Briefing = { title: string; text: string }[];

export function describeReport({ summary, findings }: Report): string {
  const lines = findings.map((each) => `${each.path}:${each.line} (${each.evidence}) ${each.message}`);
  return [summary, ...lines].join('\n');
}

/** How a task ended, for another model to read. */
export function reportOf(task: TaskRecord): string {
  const { report, error } = endingOf(task) ?? {};
  const files = changedFiles(task);
  const lines = [
    `Status: ${task.progress.status}`,
    error,
    report && describeReport(report),
    files.length > 0 && `Changed: ${files.join(', ')}`,
  ];
  return lines.filter(Boolean).join('\n');
}
