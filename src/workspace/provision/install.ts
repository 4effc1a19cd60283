import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommandStep } from '../../contract/settings';
import { entriesBetween } from '../../git/core/changes';
import { joinFields } from '../../git/core/command';
import type { RepoPath, TreeId } from '../../git/core/ids';
import { parentsOf } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import { withScratch } from '../../git/core/scratch';
import type { Worktree } from '../../git/pool/worktree';
import { isAtOrBelow } from '../../git/pool/worktree-provided';
import type { Shell } from '../../shell/shell';
import { runStep, type StepOptions, type StepResult } from '../../shell/step';
import { withSetupGit } from '../task-commands-private-git';
import { writtenPaths } from '../worktree-files';
import type { ProvisionRecord } from './record';

export interface InstallOptions extends StepOptions {
  setup: CommandStep[];
  /** Given when a child may write files while set-up runs. It holds those writes back during `work`. */
  betweenWrites?: (work: () => Promise<void>) => Promise<void>;
}

/** Runs the steps up to the first that fails. However that ends, none of their work can enter a result. */
export async function install(
  { repository, shell }: { repository: Repository; shell: Shell },
  worktree: Worktree,
  record: ProvisionRecord,
  options: InstallOptions,
  notes: string[],
): Promise<StepResult | undefined> {
  // Taken afresh, since the user may have edited the worktree while being asked.
  const [before, untracked] = await Promise.all([worktree.captureTree(), worktree.untracked()]);
  const tidy = async (): Promise<void> => {
    const written = new Set(options.betweenWrites ? await writtenPaths(worktree) : []);
    const known = new Set(untracked);
    const appeared = (await worktree.untracked()).filter((path) => !known.has(path));
    const made = new Set(await apartFrom(written, appeared, worktree));
    const changed = (await worktree.changed()).filter((path) => !isAtOrBelow(path, made));
    const differences = await entriesBetween(repository, before, await worktree.captureTree(changed));
    const touched = differences.filter(({ path }) => !written.has(path));
    const rewritten = touched.filter(({ from }) => from).map(({ path }) => path);
    await putBack(repository, worktree, before, rewritten);
    if (rewritten.length > 0)
      notes.push(`Set-up changed ${rewritten.slice(0, 10).join(', ')}; that was undone.`);

    const added = touched.filter(({ from }) => !from).map(({ path }) => path);
    record.outputs = [...new Set([...record.outputs, ...made, ...added])];
    await record.seal();
  };
  try {
    return await withSetupGit(repository, worktree, async (ownGitDir) => {
      const { root, folder, tempDir, cacheDir } = worktree;
      const place = { root, folder, tempDir, cacheDir, ownGitDir };
      for (const step of options.setup) {
        const result = await runStep(shell, place, step, { ...options, installing: true });
        if (result.exitCode !== 0) return result;
      }
      return undefined;
    });
  } finally {
    await (options.betweenWrites?.(tidy) ?? tidy());
  }
}

async function putBack(
  repository: Repository,
  worktree: Worktree,
  tree: TreeId,
  paths: RepoPath[],
): Promise<void> {
  if (paths.length === 0) return;
  await withScratch(async (folder) => {
    const place = {
      gitDir: repository.gitDir,
      workTree: worktree.root,
      indexFile: join(folder, 'index'),
    };
    await repository.git(['-c', 'core.sparseCheckout=false', 'read-tree', tree], place);
    await repository.git(['checkout-index', '-f', '-z', '--stdin'], {
      ...place,
      input: joinFields(paths),
    });
  });
}

/** The paths without what a child wrote. A folder that holds some of that is replaced by its other contents. */
async function apartFrom(written: Set<RepoPath>, paths: RepoPath[], { root }: Worktree): Promise<RepoPath[]> {
  const shared = new Set([...written].flatMap((path) => parentsOf(path)));
  const split = async (path: RepoPath): Promise<RepoPath[]> => {
    if (written.has(path)) return [];
    if (!shared.has(path)) return [path];
    const names = await readdir(join(root, path));
    return (await Promise.all(names.map((name) => split(`${path}/${name}` as RepoPath)))).flat();
  };
  return (await Promise.all(paths.map(split))).flat();
}
