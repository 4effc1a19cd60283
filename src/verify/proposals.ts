import { posix } from 'node:path';
import { LIMITS } from '../contract/limits';
import type { CommandStep } from '../contract/settings';
import type { RepoPath } from '../git/core/ids';
import { toFolderPath } from '../git/core/paths';
import type { TreeReader } from '../git/core/tree';
import { ECOSYSTEMS, Folder } from './ecosystems';

export interface Proposals {
  checks: CommandStep[];
  setup: CommandStep[];
}

/** Projects in these folders are other people's, or there to be tested on. */
const NOT_OURS =
  /(^|\/)(\.[^/]+|node_modules|vendor|third[-_]party|testdata|_*fixtures_*|examples?|templates?)\//i;

/** Checks and set-up that the manifests at and below the workspace folder suggest. Nothing is run. */
export async function proposeCommands(tree: TreeReader, prefix: string): Promise<Proposals> {
  const manifests = (await tree.list())
    .filter((path) => path.startsWith(prefix) && ECOSYSTEMS.has(posix.basename(path)))
    .filter((path) => !NOT_OURS.test(path.slice(prefix.length)))
    .sort((first, second) => first.split('/').length - second.split('/').length)
    .slice(0, LIMITS.manifestsRead);

  const checks = new Map<string, CommandStep>();
  const setup = new Map<string, CommandStep>();
  const add = (
    steps: Map<string, CommandStep>,
    command: string,
    folder: Folder,
    standsAlone = false,
  ): void => {
    const cwd = toFolderPath(prefix, folder.path as RepoPath).replace(/\/$/, '');
    steps.set(`${cwd}\0${command}`, {
      command,
      ...(cwd && { cwd }),
      ...(cwd && standsAlone && { when: [cwd] }),
    });
  };
  for (const manifest of manifests) {
    const name = posix.basename(manifest);
    const folder = new Folder(tree, manifest.slice(0, -name.length));
    const project = await ECOSYSTEMS.get(name)?.(folder, (other) => other.path.startsWith(prefix));
    if (!project) continue;
    if (project.install) add(setup, project.install, project.root);
    // A workspace's member can be broken by a change to any other, so its checks always run.
    for (const command of project.checks) add(checks, command, folder, project.root.path === folder.path);
  }
  return { checks: [...checks.values()], setup: [...setup.values()] };
}
