import { createHash } from 'node:crypto';
import type { CommandStep } from '../contract/settings';
import type { Verdict } from '../contract/task';
import type { RepoPath, TreeId } from '../git/core/ids';
import type { Flag } from './sensitive';

/** How a result's code does on a rival's tests. */
export type Faring = 'passed' | 'failed' | 'untried';

/** A verdict, with the tree and the commands that it belongs to. */
export interface Verification extends Verdict {
  tasks: string[];
  userTree: TreeId;
  /** The candidate; absent when the results conflict or stray. */
  tree?: TreeId;
  commandsKey: string;
  /** The files that would land, or those that conflict or stray. */
  files: RepoPath[];
  /** Commands that `when` ruled out. */
  skipped: string[];
  /** The checks also fail without these tasks. */
  alreadyFailing: boolean;
  flagged: Flag[];
  sandboxed: boolean;
  denial?: string;
  /** Tracked files that the checks changed, so that what they passed is not what would land. */
  rewritten?: RepoPath[];
  /** The candidate as they left it. */
  rewrittenTree?: TreeId;
  /** How many times the checks were run, on any tree. */
  runs: number;
  /** It changes no file but tests. */
  onlyTests?: boolean;
  /** The checks that failed with the user's own versions of the changed tests. */
  originalFailures?: Verdict['checks'];
  /** Its tests and its code could not be run apart, so there is no `tests`. */
  testsUntried?: boolean;
  /** By the candidate tree of each rival. */
  against?: Record<string, Faring>;
}

/** The caller's own copy of what the API promises. */
export function toVerdict({ result, checks, culprits, notes, tests, reproductions }: Verification): Verdict {
  return {
    result,
    checks: checks.map(({ command, exitCode, output }) => ({ command, exitCode, output })),
    culprits: [...culprits],
    notes: [...notes],
    ...(tests && { tests: { ...tests } }),
    ...(reproductions && { reproductions: structuredClone(reproductions) }),
  };
}

/** Equal for the same commands, however the settings spell them. */
export function commandsKey(checks: CommandStep[], setup: CommandStep[]): string {
  const spelled = [checks, setup].map((steps) =>
    steps.map((step) => [step.command, step.cwd ?? '', step.when ?? [], step.timeoutSeconds ?? 0]),
  );
  return createHash('sha256').update(JSON.stringify(spelled)).digest('hex');
}
