import { posix } from 'node:path';
import { DeputyError } from '../../contract/errors';
import type { CommitId } from '../../git/core/ids';
import type { Repository } from '../../git/core/repository';

const USUAL_REMOTES = ['origin', 'upstream'];
const USUAL_BASES = ['main', 'master', 'trunk', 'develop'];

export interface ForkPoint {
  baseBranch: string;
  from: CommitId;
}

/** Local and remote branches, most recently changed first, and those that work is likely merged into. */
export async function listBranches(repository: Repository): Promise<{ names: string[]; likely: string[] }> {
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
  const targets = new Map(refs.map(([name, target]) => [name, target]));
  const defaults = USUAL_REMOTES.flatMap((remote) => targets.get(`${remote}/HEAD`) || []);
  const copies = [...defaults.map(withoutRemote), ...USUAL_BASES].flatMap((name) => [
    ...USUAL_REMOTES.map((remote) => `${remote}/${name}`),
    name,
  ]);
  return { names, likely: [...new Set([...defaults, ...copies])].filter((name) => names.includes(name)) };
}

function withoutRemote(branch: string): string {
  const [first = '', ...rest] = branch.split('/');
  return USUAL_REMOTES.includes(first) ? posix.join(...rest) : branch;
}

/** `--end-of-options` keeps a name such as `--all` from being read as one. */
export async function commitNamed(repository: Repository, name: string): Promise<CommitId | undefined> {
  const id = await repository.gitId<CommitId>(
    ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name.replaceAll('\0', '')}^{commit}`],
    { allowExit: [1, 128] },
  );
  return /^[0-9a-f]+$/.test(id) ? id : undefined;
}

async function mergeBase(repository: Repository, base: string, tip: CommitId): Promise<CommitId> {
  const baseTip = await commitNamed(repository, base);
  if (baseTip) return repository.gitId<CommitId>(['merge-base', baseTip, tip], { allowExit: [1] });
  throw new DeputyError('invalid-request', `There is no branch "${base}". Choose another base branch.`);
}

/** The default branch is compared with its copies on the remotes. Any other branch is compared with the rest. */
async function likelyBases(repository: Repository, branch = ''): Promise<string[]> {
  const { likely } = await listBranches(repository);
  const [usual] = likely;
  if (!usual) {
    throw new DeputyError(
      'invalid-request',
      'No default branch was found. Choose a base branch, or set deputy.review.baseBranch.',
    );
  }
  const isCopy = (name: string): boolean => withoutRemote(name) === withoutRemote(branch);
  const bases = likely.filter((name) => name !== branch && isCopy(name) === isCopy(usual));
  return bases.length > 0 ? bases : [usual];
}

/** Where `tip` left `base`. With no base given, the likely one that it left last, since a fork's may be stale. */
export async function forkPoint(
  repository: Repository,
  tip: CommitId,
  { branch, base }: { branch?: string; base?: string },
): Promise<ForkPoint> {
  const bases = base ? [base] : await likelyBases(repository, branch);
  const points = await Promise.all(
    bases.map(async (baseBranch) => {
      const from = await mergeBase(repository, baseBranch, tip);
      if (!from) return [];
      const { stdout } = await repository.git(['rev-list', '--count', `${from}..${tip}`, '--']);
      return [{ baseBranch, from, distance: Number(stdout) }];
    }),
  );
  const [nearest] = points.flat().sort((a, b) => a.distance - b.distance);
  if (nearest) return { baseBranch: nearest.baseBranch, from: nearest.from };
  throw new DeputyError(
    'invalid-request',
    `${branch ?? 'This commit'} shares no history with ${bases[0]}. Choose another base branch, or deepen a shallow clone with "git fetch --unshallow".`,
  );
}
