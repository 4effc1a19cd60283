import { mapInBatches } from '../core/batches';
import type { RepoPath } from '../core/ids';
import type { Repository } from '../core/repository';
import { sameContent, sameState, stateAt, type FileState } from './disk';
import { FileSwap, removeEmptyFolders } from './file-swap';
import type { Landing, LandingFile } from './landing-record';

export interface Recovery {
  outcome: 'landed' | 'rolled-back';
  /** Files that someone else has changed. They are as that person left them. */
  leftAlone: RepoPath[];
}

interface Finding {
  file: LandingFile;
  now?: FileState;
  side: 'before' | 'after' | 'neither';
}

/** Leaves the files wholly before or wholly after a landing that was cut off. It may be cut off and run again. */
export async function recoverLanding(repository: Repository, landing: Landing): Promise<Recovery> {
  const findings = await inspect(repository, landing.files);
  const sides = new Set(findings.map(({ side }) => side));
  // A staged file tells that its target was never replaced, even if the user has edited that target since.
  const unfinished = (await new FileSwap(repository, landing.id, landing.files).leftovers()).length > 0;
  if (unfinished || sides.has('before') || (sides.has('neither') && !sides.has('after'))) {
    return { outcome: 'rolled-back', leftAlone: await rollBack(repository, landing, landing.files) };
  }
  await new FileSwap(repository, backKey(landing), landing.files).removeLeftovers();
  await removeEmptyFolders(repository, landing.oldFolders);
  return { outcome: 'landed', leftAlone: strangers(findings) };
}

/** Puts back those of `files` that the landing has changed, and gives the ones that it had to leave alone. */
export async function rollBack(
  repository: Repository,
  landing: Landing,
  files: LandingFile[],
): Promise<RepoPath[]> {
  const findings = await inspect(repository, files);
  const reversed = findings
    .filter(({ side }) => side === 'after')
    .map(({ file, now }) => ({ path: file.path, before: now, after: file.before }));
  const leftAlone = strangers(findings);

  const back = new FileSwap(repository, backKey(landing), reversed);
  await back.stage();
  for (const file of back.inOrder()) if (!(await back.swap(file))) leftAlone.push(file.path);
  for (const key of [backKey(landing), landing.id]) {
    await new FileSwap(repository, key, landing.files).removeLeftovers();
  }
  await removeEmptyFolders(repository, landing.newFolders);
  return leftAlone;
}

function backKey(landing: Landing): string {
  return `${landing.id} back`;
}

function strangers(findings: Finding[]): RepoPath[] {
  return findings.filter(({ side }) => side === 'neither').map(({ file }) => file.path);
}

function inspect(repository: Repository, files: LandingFile[]): Promise<Finding[]> {
  return mapInBatches(files, async (file) => {
    const now = await stateAt(repository.root, file.path, repository.objectFormat);
    // Not every file system keeps permissions, so they decide only where nothing else differs.
    const same = sameContent(file.before, file.after) ? sameState : sameContent;
    return {
      file,
      now,
      side: same(now, file.after) ? 'after' : same(now, file.before) ? 'before' : 'neither',
    };
  });
}
