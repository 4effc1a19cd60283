import { DeputyError } from '../contract/errors';
import type { CheckedFinding } from '../contract/task';
import { count, label } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import type { TaskRecord } from '../tasks/state/record';
import { frameUntrusted } from '../workers/framing';
import { isSupported } from './findings';

/** Scopes have no escapes, so a character with a meaning in one is matched by `?`. */
function patternFor(path: string): string {
  return path.replace(/[*{}\\]|^[!\s]|\s$/g, '?');
}

/** Delegates one edit, scoped to the findings' files. An unsupported finding names no real code, and is left out. */
export async function fixFindings(
  engine: Engine,
  chosen: CheckedFinding[],
  after: string[] = [],
): Promise<TaskRecord> {
  const findings = chosen.filter(isSupported);
  if (findings.length === 0) {
    throw new DeputyError(
      'invalid-request',
      'There is nothing to fix: only a finding whose quotation was found in the code can be delegated.',
    );
  }
  const paths = [...new Set(findings.map((finding) => finding.path))];
  const listing = findings.map(
    ({ path, line, severity, message, quote }) =>
      `${path}:${line} (${severity}) ${message}\nQuoted: ${quote}`,
  );
  const prompt = [
    'Fix the defects that a reviewer reports below. Each is a claim: check it against the code first, and say so if it is wrong or already mended. Lines may have moved. Change nothing else.',
    frameUntrusted("A reviewer's findings", listing.join('\n\n')),
  ].join('\n\n');
  return engine.runs.delegate(
    {
      description: label(`Fix ${count(findings.length, 'finding')} in ${paths.join(', ')}`),
      prompt,
      agent: (await engine.catalog.current()).fallback(true).id,
      scope: paths.map(patternFor),
      after,
    },
    { origin: 'user' },
  );
}
