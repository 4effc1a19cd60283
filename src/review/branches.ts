import { DeputyError } from '../contract/errors';
import type { CommitId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';

const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];

/** Local and remote branches, most recently changed first, and the one that work is merged into. */
export async function listBranches(repository: Repository): Promise<{ names: string[]; usual?: string }> {
  const { stdout } = await repository.git([
    'for-each-ref',
    '--sort=-committerdate',
    '--format=%(refname:lstrip=2) %(symref:lstrip=2)',
    'refs/heads',
    'refs/remotes',
  ]);
  const refs = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '));
  const names = refs.flatMap(([name, target]) => (name && !target ? [name] : []));
  const remoteHeads = new Map(refs.map(([name, target]) => [name, target]));
  const usual = ['origin', 'upstream']
    .map((remote) => remoteHeads.get(`${remote}/HEAD`))
    .concat(USUAL_DEFAULTS.flatMap((name) => [`origin/${name}`, name]))
    .find((name) => name && names.includes(name));
  return { names, usual };
}

export async function mergeBase(repository: Repository, branch: string, head: CommitId): Promise<CommitId> {
  const tip = await repository.gitId<CommitId>(
    ['rev-parse', '--quiet', '--verify', '--end-of-options', `${branch.replaceAll('\0', '')}^{commit}`],
    { allowExit: [1, 128] },
  );
  if (!/^[0-9a-f]+$/.test(tip)) {
    throw new DeputyError('invalid-request', `There is no branch "${branch}". Choose another base branch.`);
  }
  const base = await repository.gitId<CommitId>(['merge-base', tip, head], { allowExit: [1] });
  if (base) return base;
  throw new DeputyError(
    'invalid-request',
    `This branch shares no history with ${branch}. Choose another base branch, or deepen a shallow clone with "git fetch --unshallow".`,
  );
}
