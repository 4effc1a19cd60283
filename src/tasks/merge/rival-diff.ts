import { DeputyError } from '../../contract/errors';
import { changesBetween } from '../../git/core/changes';
import type { FileChange } from '../../git/core/changes';
import type { CommitId } from '../../git/core/ids';
import type { Repository } from '../../git/core/repository';
import { resultOf } from '../start/starting-point';
import type { TaskRecord } from '../state/record';

export interface RivalDiff {
  from: CommitId;
  to: CommitId;
  changes: FileChange[];
}

/** From one result to another, in the files that either changed: after a Redo, their bases differ too. */
export async function diffBetween(repository: Repository, a: TaskRecord, b: TaskRecord): Promise<RivalDiff> {
  for (const { name, result, expired } of [a, b]) {
    if (result?.changes.length && !expired) continue;
    throw new DeputyError('invalid-request', `${name} has no changes to compare.`);
  }
  const [from, to] = [resultOf(a).result, resultOf(b).result];
  const changed = new Set([a, b].flatMap(({ result }) => result?.changes.map(({ path }) => path) ?? []));
  const changes = (await changesBetween(repository, from, to)).filter(({ path }) => changed.has(path));
  return { from, to, changes };
}
