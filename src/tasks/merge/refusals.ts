import * as z from 'zod';
import { DeputyError } from '../../contract/errors';
import type { RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import type { MergePreview } from './merge-preview';
import { namesOf } from './selection';

const FILES_NAMED = 10;

export const mergeOptionsSchema = z.object({
  commit: z.boolean().optional(),
  /** The reason for merging despite failed, absent or stale checks. It is logged. */
  override: z.string().trim().min(1, 'An override needs a reason').max(2_000).optional(),
  /** Accepts a pass that only changes to other files have made stale. */
  anyway: z.boolean().optional(),
  confirmBranch: z.boolean().optional(),
  /** Commit messages, by a task's id or name. */
  messages: z.record(z.string(), z.string().trim().min(1, 'A commit needs a message').max(20_000)).optional(),
});
export type MergeOptions = z.infer<typeof mergeOptionsSchema>;

export function listFiles(prefix: string, paths: RepoPath[]): { files: string[]; text: string } {
  const files = paths.map((path) => toFolderPath(prefix, path));
  const more = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : '';
  return { files, text: files.slice(0, FILES_NAMED).join(', ') + more };
}

export function requireSaved(prefix: string, unsaved: RepoPath[]): void {
  if (unsaved.length === 0) return;
  const { files, text } = listFiles(prefix, unsaved);
  const message = `An editor has unsaved changes to ${text}. Save or revert them, then try again.`;
  throw new DeputyError('in-use', message, { files, remedy: 'save-files' });
}

function requireNoObstacle(prefix: string, { obstacle, tasks }: MergePreview): void {
  if (!obstacle) return;
  const name = namesOf(tasks.filter((task) => task.id === obstacle.id));
  const { files, text } = listFiles(prefix, obstacle.files);
  if (obstacle.renamed) {
    const moved = `You moved files that ${name} changes to ${text}, which its scope does not cover. Nothing was written. Let it follow the move, or have it redo its change.`;
    throw new DeputyError('out-of-scope', moved, { files, tasks: [obstacle.id] });
  }
  const message =
    obstacle.kind === 'conflict'
      ? `${name} conflicts with later edits to ${text}. Nothing was written. Have it redo its change on the present files, or discard it.`
      : `${name} would change ${text}, outside its scope. Nothing was written. Revert that in its worktree, have it redo its change, or discard it.`;
  throw new DeputyError(obstacle.kind, message, { files, tasks: [obstacle.id] });
}

function verdictRefusal(prefix: string, preview: MergePreview, anyway: boolean): DeputyError | undefined {
  const { standing, verification, changedSince, tasks } = preview;
  if (!verification)
    return new DeputyError('not-verified', `${namesOf(tasks)} must be verified before merging.`);
  const { result, culprits, alreadyFailing } = verification;
  const { files, text } = listFiles(prefix, changedSince);
  const stale = `The verdict is stale: ${text || 'the checks or the set-up'} changed after it. Verify again`;
  if (standing === 'stale') return new DeputyError('stale', `${stale}.`, { files });
  if (result === 'no-checks') {
    const message =
      'No check ran, so nothing is verified. Set deputy.verify.commands, or override with a reason.';
    return new DeputyError('not-verified', message);
  }
  if (verification.rewritten) {
    const changed = listFiles(prefix, verification.rewritten);
    const message = `The checks changed ${changed.text}, so they did not pass on what would be merged. Take their changes into the result and check again, or override with a reason.`;
    return new DeputyError('checks-failed', message, { files: changed.files, tasks: culprits });
  }
  if (result !== 'passed') {
    const blamed = namesOf(tasks.filter((task) => culprits.includes(task.id)));
    const failure = alreadyFailing
      ? 'The checks fail, also without these tasks'
      : `The checks fail${blamed && ` because of ${blamed}`}`;
    const causes: Record<string, string> = {
      'setup-failed': 'Set-up failed, so no check ran',
      flaky: 'A check is flaky',
    };
    const message = `${causes[result] ?? failure}. Mend that and verify again, or override with a reason.`;
    return new DeputyError('checks-failed', message, { tasks: culprits });
  }
  if (standing === 'current' || anyway) return undefined;
  return new DeputyError('stale', `${stale}, or merge anyway.`, { files, remedy: 'merge-anyway' });
}

function validationRefusal({ unvalidated, tasks }: MergePreview): DeputyError | undefined {
  if (unvalidated.length === 0) return undefined;
  const names = namesOf(tasks.filter((task) => unvalidated.includes(task.id)));
  const message = `${names} needs a second agent's approval, and does not have it. Follow up on it, or override with a reason.`;
  return new DeputyError('not-verified', message, { tasks: unvalidated });
}

/** Throws unless the tasks may land. Returns the refusals that the user's override passed. */
export function passGate(prefix: string, preview: MergePreview, options: MergeOptions): string[] {
  requireNoObstacle(prefix, preview);
  if (preview.alreadyMade) return [];
  requireSaved(prefix, preview.unsaved);
  const refusals = [
    verdictRefusal(prefix, preview, options.anyway === true),
    validationRefusal(preview),
  ].flatMap((refusal) => refusal ?? []);
  if (refusals[0] && options.override === undefined) throw refusals[0];
  if (preview.branch && !options.confirmBranch) {
    const { delegatedOn = 'a detached HEAD', now = 'a detached HEAD' } = preview.branch;
    const message = `This was delegated on ${delegatedOn}, and you are on ${now}. Switch back, or confirm that it should merge here.`;
    throw new DeputyError('conflict', message, { remedy: 'confirm-branch' });
  }
  return refusals.map((refusal) => refusal.message);
}
