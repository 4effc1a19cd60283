import { describeProof, isProved } from '../../contract/reproduction';
import { count, listed } from '../../contract/wording';
import type { RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import type { CheckRun } from '../../tasks/merge/checks';
import type { MergePreview } from '../../tasks/merge/merge-preview';
import { heldDeletionNote } from '../../tasks/parts/worktrees';
import type { TaskRecord } from '../../tasks/state/record';
import { offer, primary } from '../offers';
import type { Note } from '../protocol/overview';
import type { Check } from '../protocol/pages';

const ITEMS_SHOWN = 200;

export function pathsOf({ tasks }: MergePreview, paths: RepoPath[]): string[] {
  return paths.slice(0, ITEMS_SHOWN).map((path) => toFolderPath(tasks[0]?.place.prefix ?? '', path));
}

/** Pressing a button that names the branch confirms it. */
export function onBranch({ branch }: MergePreview): string {
  return branch ? ` on ${branch.now ?? 'This Commit'}` : '';
}

export function namesAmong({ tasks }: MergePreview, ids: string[]): string {
  return listed(tasks.filter(({ id }) => ids.includes(id)).map(({ name }) => name));
}

function heldDeletions(task: TaskRecord): Note[] {
  const text = heldDeletionNote(task);
  const offers = [
    primary('Put the Files Back', { kind: 'settleDeletions', id: task.id, choice: 'put-back' }),
    offer('Take the Deletions', { kind: 'settleDeletions', id: task.id, choice: 'take' }),
  ];
  return text ? [{ tone: 'asking', text, offers }] : [];
}

/** What bears on the decision besides the checks. */
export function factsOf(preview: MergePreview, ids: string[]): Note[] {
  const { tasks, files, obstacle, flagged, unsaved, branch, verification } = preview;
  const brought = tasks.map(({ id }) => id).filter((id) => !ids.includes(id));
  const held = tasks.flatMap(heldDeletions);
  const notes = verification?.notes.filter((note) => !held.some(({ text }) => text === note)) ?? [];
  const facts: (Note | false | undefined)[] = [
    ...held,
    ...(verification?.reproductions ?? []).map((proof): Note => ({
      tone: preview.standing !== 'current' ? 'muted' : isProved(proof) ? 'good' : 'warning',
      text: describeProof(proof),
      detail: proof.command,
    })),
    brought.length > 0 && {
      tone: 'idle',
      text: `Brings along ${namesAmong(preview, brought)}, which it builds on`,
    },
    obstacle?.kind !== 'out-of-scope' &&
      files.length > 0 && {
        tone: 'good',
        text: `${count(files.length, 'file')}, all within scope`,
      },
    !obstacle && files.length > 0 && { tone: 'good', text: 'No conflicts with your files' },
    flagged.length > 0 && {
      tone: 'warning',
      text: 'Look closely: these can sway the checks, or run on your machine',
      items: flagged
        .slice(0, ITEMS_SHOWN)
        .map(({ path, reason }) => `${pathsOf(preview, [path])} (${reason})`),
    },
    unsaved.length > 0 && {
      tone: 'warning',
      text: 'An editor has unsaved changes',
      items: pathsOf(preview, unsaved),
      offers: [
        offer(`Save, Verify and Merge${onBranch(preview)}`, {
          kind: 'verifyAndMerge',
          ids,
          save: pathsOf(preview, unsaved),
          confirmBranch: branch && true,
        }),
      ],
    },
    branch && {
      tone: 'warning',
      text: `Delegated on ${branch.delegatedOn ?? 'a detached HEAD'}, and you are on ${branch.now ?? 'a detached HEAD'}`,
    },
    verification &&
      verification.runs > 0 &&
      !verification.sandboxed && { tone: 'muted', text: 'The checks ran with no sandbox' },
    ...notes.map((text): Note => ({ tone: 'warning', text })),
  ];
  return facts.flatMap((fact) => fact || []);
}

function checkOf({ command, output, exitCode }: CheckRun['checks'][number]): Check {
  if (exitCode === undefined) return { command, output, tone: 'busy', state: 'running' };
  if (exitCode === 0) return { command, output, tone: 'good', state: 'passed' };
  if (exitCode === null) return { command, output, tone: 'bad', state: 'stopped' };
  return { command, output, tone: 'bad', state: `exit ${exitCode}`, failed: true };
}

export function checksOf(preview: MergePreview | undefined, commands: string[], run?: CheckRun): Check[] {
  const idle =
    (state: string) =>
    (command: string): Check => ({ command, output: '', tone: 'idle', state });
  if (run) {
    const waiting = commands.filter((command) => !run.checks.some((check) => check.command === command));
    return [...run.checks.map(checkOf), ...waiting.map(idle('waiting'))];
  }
  if (!preview?.verification) return commands.map(idle('not run'));
  const { verification, standing } = preview;
  const ran = verification.checks
    .map(checkOf)
    .map((check): Check =>
      standing === 'current' ? check : { ...check, tone: 'muted', state: `${check.state}, stale` },
    );
  const original = (verification.originalFailures ?? []).map(({ command, output }): Check => ({
    command,
    output,
    tone: 'warning',
    state: 'fails with your original tests',
    failed: true,
  }));
  return [
    ...ran,
    ...(standing === 'stale' ? [] : original),
    ...verification.skipped.map(idle('skipped: no matching change')),
  ];
}
