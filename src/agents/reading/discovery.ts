import { posix } from 'node:path';
import type { Settings } from '../../contract/settings';
import { splitFields } from '../../git/core/command';
import type { RepoPath } from '../../git/core/ids';
import { pathWithin, toFolderPath } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import { ROOT_FILE, sitsInAgentFolder, type FileSource } from './agent-file';
import { confine } from './confine';

export interface Found {
  /** Relative to the workspace folder. */
  path: string;
  source: FileSource;
}

export const AGENT_FOLDERS = { claude: '.claude/agents', github: '.github/agents' } as const;
const SOURCES: FileSource[] = ['claude', 'github', 'agentMd'];

/** Git does not look behind a link, so a linked folder is listed where it really is. */
async function listedAs(repository: Repository, folder: string): Promise<string> {
  const real = await confine(repository, folder);
  const inside = real === undefined ? undefined : pathWithin(repository.root, real);
  return inside ? toFolderPath(repository.prefix, inside as RepoPath) : folder;
}

/** The files that may define agents, tracked or not but never ignored, in the order in which they apply. */
export async function findAgentFiles(repository: Repository, on: Settings['agentSources']): Promise<Found[]> {
  const [claude, github] = await Promise.all([
    listedAs(repository, AGENT_FOLDERS.claude),
    listedAs(repository, AGENT_FOLDERS.github),
  ]);
  const pathspecs = [`:(literal)${claude}/`, `:(literal)${github}/`, ':(glob,icase)**/agent.md'];
  const { stdout } = await repository.git(
    ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...pathspecs],
    { cwd: repository.folder },
  );

  const sourceOf = (path: string): FileSource | undefined => {
    if (!/\.md$/i.test(path) || path.split('/').includes('node_modules')) return undefined;
    if (path.startsWith(`${claude}/`)) return 'claude';
    if (path.startsWith(`${github}/`)) return 'github';
    // Elsewhere, agent.md in lower case is usually a page of documentation.
    return posix.basename(path) === ROOT_FILE || sitsInAgentFolder(path) ? 'agentMd' : undefined;
  };
  const paths = [...new Set(splitFields(stdout))].sort();
  return SOURCES.filter((source) => on[source]).flatMap((source) =>
    paths.filter((path) => sourceOf(path) === source).map((path) => ({ path, source })),
  );
}

/** Agent files in the usual folders that git ignores. They are not loaded, which their author should be told. */
export async function findIgnoredAgentFiles(
  repository: Repository,
  on: Settings['agentSources'],
): Promise<string[]> {
  const globs = {
    claude: `${AGENT_FOLDERS.claude}/**/*.md`,
    github: `${AGENT_FOLDERS.github}/**/*.md`,
    agentMd: `agents/*/${ROOT_FILE}`,
  };
  const pathspecs = SOURCES.filter((source) => on[source]).map((source) => `:(glob)${globs[source]}`);
  if (pathspecs.length === 0) return [];
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--', ...pathspecs];
  return splitFields((await repository.git(args, { cwd: repository.folder })).stdout);
}
