import { realpath } from 'node:fs/promises';
import { changesBetween } from '../../git/core/changes';
import type { FileChange } from '../../git/core/changes';
import type { RepoPath } from '../../git/core/ids';
import { foldCase, pathWithin } from '../../git/core/paths';
import type { Obstacle } from '../../verify/candidate';
import { flagSensitive } from '../../verify/sensitive';
import type { Flag } from '../../verify/sensitive';
import type { Uses } from '../parts/parts';
import { endingOf } from '../state/record';
import type { TaskRecord } from '../state/record';
import type { Selection } from './selection';
import { standingOf } from './standing';
import type { Standing } from './standing';

/** All that decides whether some tasks may merge now. Paths are relative to the repository's root. */
export type MergePreview = Standing & {
  /** Predecessors first. */
  tasks: TaskRecord[];
  files: FileChange[];
  flagged: Flag[];
  obstacle?: Obstacle;
  /** The user's files have all these changes already, so a merge writes nothing and needs no verdict. */
  alreadyMade: boolean;
  /** Each task's commit message, unless the user edits it. */
  messages: Record<string, string>;
  unsaved: RepoPath[];
  /** Present when the user has moved to another branch. A detached HEAD has no name. */
  branch?: { delegatedOn?: string; now?: string };
  /** Tasks that need a second agent's approval and lack it. */
  unvalidated: string[];
};

export async function unsavedAmong(
  parts: Uses<'editor' | 'repository'>,
  files: { path: RepoPath }[],
): Promise<RepoPath[]> {
  const spelled = await parts.editor.unsavedFiles();
  const open = await Promise.all(spelled.map((file) => realpath(file).catch(() => file)));
  const unsaved = new Set(open.map((file) => foldCase(pathWithin(parts.repository.root, file) ?? '')));
  return files.map((file) => file.path).filter((path) => unsaved.has(foldCase(path)));
}

/** A follow-up that proposes none keeps the message of the work that it goes on from. */
function commitMessageOf(parts: Uses<'ledger'>, task: TaskRecord): string {
  const earlier = task.follows === undefined ? undefined : parts.ledger.find(task.follows);
  const proposed = endingOf(task)?.report?.commitMessage;
  if (proposed) return proposed;
  return earlier &&
    earlier.disposition === 'superseded' &&
    earlier.request.description === task.request.description
    ? commitMessageOf(parts, earlier)
    : task.request.description;
}

export async function previewOf(
  parts: Uses<'editor' | 'ledger' | 'repository' | 'settings'>,
  selection: Selection,
): Promise<MergePreview> {
  const { tasks, snapshot, candidate } = selection;
  const [standing, files] = await Promise.all([
    standingOf(parts, selection),
    candidate.kind === 'ready'
      ? changesBetween(parts.repository, snapshot.tree, candidate.tree)
      : tasks.flatMap((task) => task.result?.changes ?? []),
  ]);
  const moved = tasks.find((task) => task.snapshot.branch !== snapshot.branch);
  return {
    ...standing,
    tasks,
    files,
    flagged: flagSensitive(files.map((file) => file.path)),
    obstacle: candidate.kind === 'ready' ? undefined : candidate,
    alreadyMade: candidate.kind === 'ready' && candidate.files.length === 0,
    messages: Object.fromEntries(tasks.map((task) => [task.id, commitMessageOf(parts, task)])),
    unsaved: await unsavedAmong(parts, files),
    branch: moved && { delegatedOn: moved.snapshot.branch, now: snapshot.branch },
    unvalidated: tasks
      .filter((task) => task.validation && task.validation.state !== 'approved')
      .map(({ id }) => id),
  };
}
