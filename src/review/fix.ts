import { sourcesNamedIn, withTests } from '../agents/routing/scope/propose';
import { isTest } from '../agents/routing/scope/tests';
import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import type { ReviewFinding } from '../contract/review';
import type { TaskRequest } from '../contract/task';
import { count, label } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import type { TaskRecord } from '../tasks/state/record';
import { tidyPath } from '../verify/evidence';
import { spellReproduction } from '../verify/reproduction';
import { cutEnd } from '../workers/cut';
import { frameUntrusted } from '../workers/framing';
import { findingsNamed } from './dismiss';
import { isSupported } from './findings';
import { outcomeNamed } from './outcome';

const HANDED_ON =
  'These reproductions fail now. Their files are not among yours, and a good start for your test. Deputy will run its own copy of each on your result, so only a real fix makes it pass.';

/** Scopes have no escapes, so a character with a meaning in one is matched by `?`. */
function patternFor(path: string): string {
  return path.replace(/[*{}\\]|^[!\s]|\s$/g, '?');
}

/** The findings' files, the source files that their messages point to, the tests of both, and reproductions that are tests. */
async function scopeFor(engine: Engine, findings: ReviewFinding[], paths: string[]): Promise<string[]> {
  const files = await engine.estimates.files();
  const messages = findings.map(({ message }) => message).join('\n');
  const named = await sourcesNamedIn({ repository: engine.repository, files }, messages);
  const proofs = findings.flatMap(
    ({ standing, reproduction }) => (standing === 'reproduced' && reproduction?.files) || [],
  );
  const tests = proofs.map(({ path }) => tidyPath(path)).filter(isTest);
  const scope = [...new Set([...withTests([...paths, ...named], files, true), ...tests])];
  const own = new Set([...paths, ...named, ...tests]);
  const patterns = scope.map((path) => (own.has(path) ? patternFor(path) : path));
  return patterns.slice(0, Math.max(LIMITS.scopePatterns, paths.length));
}

/** Delegates one edit. An unsupported finding names no real code, and is left out. */
export async function fixFindings(
  engine: Engine,
  chosen: ReviewFinding[],
  { after = [], model }: Pick<TaskRequest, 'after' | 'model'> = {},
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
  const reproductions = findings
    .flatMap(({ id, standing, reproduction }) =>
      standing === 'reproduced' && reproduction ? { ...reproduction, finding: id } : [],
    )
    .slice(0, LIMITS.reproductions);
  const proofs = findings.flatMap(({ id, path, line, reproduction, run }) =>
    reproduction && reproductions.some(({ finding }) => finding === id)
      ? `For ${path}:${line}, run: ${spellReproduction(reproduction)}\n\nIt printed:\n${run?.output}`
      : [],
  );
  const prompt = [
    'Fix the defects that a reviewer reports below. Each is a claim: check it against the code first, and say so if it is wrong or already mended. Lines may have moved. Where the project has tests, add one that fails without your fix. If the fix needs a file outside your scope, ask for it with request_scope. Change nothing else.',
    frameUntrusted("A reviewer's findings", listing.join('\n\n')),
    ...(proofs.length > 0
      ? [
          HANDED_ON,
          frameUntrusted('Their reproductions', cutEnd(proofs.join('\n\n'), LIMITS.toolResultCharacters)),
        ]
      : []),
  ].join('\n\n');
  return engine.runs.delegate(
    {
      description: label(`Fix ${count(findings.length, 'finding')} in ${paths.join(', ')}`),
      prompt,
      agent: (await engine.catalog.current()).fallback(true).id,
      scope: await scopeFor(engine, findings, paths),
      fixes: findings.map(({ id }) => id),
      ...(reproductions.length > 0 && { reproductions }),
      after,
      model,
    },
    { origin: 'user' },
  );
}

/** `source` is a review or a task. Without `ids`, all the findings that stand. */
export async function fixNamed(
  engine: Engine,
  source: string,
  ids?: string[],
  options?: Pick<TaskRequest, 'after' | 'model'>,
): Promise<TaskRecord> {
  const outcome = await outcomeNamed(engine, source);
  return fixFindings(engine, ids ? findingsNamed(outcome, ids) : outcome.findings, options);
}
