import { cp, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repository } from '../git/core/repository';
import { removeContents, removeTree } from '../git/pool/removal';
import type { Worktree } from '../git/pool/worktree';
import { ifAbsent, statIfPresent } from '../git/pool/worktree-disk';
import { Registration } from '../git/pool/worktree-registration';

type Setting = [key: string, value: string];

/** These would lead git back to the user's own folders and remotes, or describe a layout that the copy lacks. */
const NOT_COPIED =
  /^(core\.(worktree|bare|hookspath|fsmonitor)|extensions\.(worktreeconfig|refstorage)|include(if\..*)?\.path|remote\..*\.pushurl)$/s;

/**
 * Every worktree shares its branches, stash, config and hooks with the user. While `work` runs, this one is a
 * repository of its own instead, which borrows the user's objects. That holds for git however it is started, and
 * for tools that read `.git` themselves. The repository lasts until the worktree has a new owner.
 */
export async function withPrivateGit<Value>(
  repository: Repository,
  worktree: Worktree,
  work: () => Promise<Value>,
): Promise<Value> {
  const gitDir = join(worktree.leaseDir, 'git');
  if (!(await statIfPresent(join(gitDir, 'HEAD')))) await createGitDir(repository, worktree, gitDir);
  return pointedAt(worktree, gitDir, work);
}

/** Inside `withPrivateGit`, after something has mended the pointer. */
export function pointAtPrivateGit(worktree: Worktree): Promise<void> {
  return point(worktree, join(worktree.leaseDir, 'git'));
}

/** The same for set-up, whose directory is made anew each time, and which may write it even from the sandbox. */
export async function withSetupGit<Value>(
  repository: Repository,
  worktree: Worktree,
  work: (gitDir: string) => Promise<Value>,
): Promise<Value> {
  const gitDir = join(worktree.recordDir, 'git');
  // Submodules that an earlier set-up checked out keep their repositories here.
  await removeContents(gitDir, ['modules']);
  await createGitDir(repository, worktree, gitDir);
  return pointedAt(worktree, gitDir, () => work(gitDir));
}

async function point(worktree: Worktree, gitDir: string): Promise<void> {
  const pointer = join(worktree.root, '.git');
  await removeTree(pointer);
  await writeFile(pointer, `gitdir: ${gitDir}\n`, { flag: 'wx' });
}

async function pointedAt<Value>(
  worktree: Worktree,
  gitDir: string,
  work: () => Promise<Value>,
): Promise<Value> {
  await point(worktree, gitDir);
  try {
    return await work();
  } finally {
    if (await worktree.exists()) await worktree.mendPointer();
  }
}

async function createGitDir(repository: Repository, worktree: Worktree, gitDir: string): Promise<void> {
  await worktree.requirePresent();
  const { commonDir } = repository;
  const shared = { gitDir: new Registration(repository, worktree.root).gitDir, workTree: worktree.root };
  const [head, refs, config] = await Promise.all([
    repository.git(['rev-parse', 'HEAD'], shared),
    repository.git([
      'for-each-ref',
      '--format=%(objectname) %(refname)',
      'refs/heads',
      'refs/tags',
      'refs/remotes',
    ]),
    repository.git(['config', '--list', '--show-scope', '-z'], shared),
    ...['objects/info', 'refs', 'hooks'].map((name) => mkdir(join(gitDir, name), { recursive: true })),
  ]);
  const copy = (from: string, name: string): Promise<void> =>
    cp(join(from, name), join(gitDir, name), {
      recursive: true,
      dereference: true,
      preserveTimestamps: true,
    }).catch(ifAbsent);
  await Promise.all([
    writeFile(join(gitDir, 'objects/info/alternates'), `${join(commonDir, 'objects')}\n`),
    writeFile(join(gitDir, 'packed-refs'), refs.stdout),
    writeFile(join(gitDir, 'config'), settingsFor(gitDir, config.stdout).map(spell).join('')),
    copy(shared.gitDir, 'index'),
    copy(commonDir, 'shallow'),
    copy(commonDir, 'info'),
  ]);
  // Last, since it marks the directory as whole.
  await writeFile(join(gitDir, 'HEAD'), head.stdout);
}

function settingsFor(gitDir: string, listing: string): Setting[] {
  const all = [...listing.matchAll(/(\w+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g)].map(
    ([, scope, key = '', value = 'true']) => ({ scope, key, value }),
  );
  const copied = all.filter(
    ({ scope, key }) => (scope === 'local' || scope === 'worktree') && !NOT_COPIED.test(key),
  );
  // Hook installers refuse to work while core.hooksPath is set, so it is set only to hide the user's.
  const hasUserHooks = all.some(
    ({ scope, key }) => key === 'core.hookspath' && (scope === 'global' || scope === 'system'),
  );
  return [
    ...copied.map(({ key, value }): Setting => [key, value]),
    ...(hasUserHooks ? [['core.hooksPath', join(gitDir, 'hooks')] satisfies Setting] : []),
    ...copied
      .filter(({ key }) => /^remote\..*\.url$/s.test(key))
      .map(({ key }): Setting => [key.replace(/url$/, 'pushurl'), join(gitDir, 'pushing-is-refused')]),
  ];
}

function spell([key, value]: Setting): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const [section, ...rest] = key.split('.');
  const name = rest.pop();
  return `[${section}${rest.length > 0 ? ` ${quoted(rest.join('.'))}` : ''}]\n\t${name} = ${quoted(value)}\n`;
}
