import { sourcesNamedIn, withTests } from '../agents/routing/scope/propose';
import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import type { ReviewFinding } from '../contract/review';
import { count, label } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import type { TaskRecord } from '../tasks/state/record';
import { frameUntrusted } from '../workers/framing';
import { isSupported } from './findings';

/** Scopes have no escapes, so a character with a meaning in one is matched by `?`. */
function patternFor(path: string): string {
  return path.replace(/[*{}\\]|^[!\s]|\s$/g, '?');
}

/** The findings' files, the source files that their messages point to, and the tests of both. */
async function scopeFor(engine: Engine, findings: ReviewFinding[], paths: string[]): Promise<string[]> {
  const files = await engine.estimates.files();
  const messages = findings.map(({ message }) => message).join('\n');
  const named = await sourcesNamedIn({ repository: engine.repository, files }, messages);
  const scope = withTests([...paths, ...named], files, true);
  const own = new Set([...paths, ...named]);
  const patterns = scope.map((path) => (own.has(path) ? patternFor(path) : path));
  return patterns.slice(0, Math.max(LIMITS.scopePatterns, paths.length));
}

/** Delegates one edit. An unsupported finding names no real code, and is left out. */
export async function fixFindings(
  engine: Engine,
  chosen: ReviewFinding[],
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
    ({ path, line, severity, message, quote, absent }) =>
      `${path}:${line} (${severity}) ${message}${quote && `\nQuoted: ${quote}`}${absent ? `\nMissing: ${absent}` : ''}`,
  );
  const prompt = [
    'Fix the defects that a reviewer reports below. Each is a claim: check it against the code first, and say so if it is wrong or already mended. Lines may have moved. Where the project has tests, add one that fails without your fix. If the fix needs a file outside your scope, ask for it with request_scope. Change nothing else.',
    frameUntrusted("A reviewer's findings", listing.join('\n\n')),
  ].join('\n\n');
  return engine.runs.delegate(
    {
      description: label(`Fix ${count(findings.length, 'finding')} in ${paths.join(', ')}`),
      prompt,
      agent: (await engine.catalog.current()).fallback(true).id,
      scope: await scopeFor(engine, findings, paths),
      fixes: findings.map(({ id }) => id),
      after,
    },
    { origin: 'user' },
  );
}
