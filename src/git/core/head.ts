import type { CommitId } from './ids';
import type { Repository } from './repository';

export interface Head {
  /** Absent before the first commit. */
  head?: CommitId;
  /** Absent when HEAD is detached. */
  branch?: string;
}

export async function readHead(repository: Repository): Promise<Head> {
  // With --quiet, exit code 1 means only that there is none.
  const [head, ref] = await Promise.all([
    repository.gitId<CommitId>(['rev-parse', '--quiet', '--verify', 'HEAD'], { allowExit: [1] }),
    repository.gitId(['symbolic-ref', '--quiet', 'HEAD'], { allowExit: [1] }),
  ]);
  return { ...(head && { head }), ...(ref && { branch: ref.replace(/^refs\/heads\//, '') }) };
}
