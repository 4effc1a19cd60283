import { joinFields, splitFields } from '../../git/core/command';
import type { RepoPath } from '../../git/core/ids';
import type { Repository } from '../../git/core/repository';
import { flagSensitive } from '../../verify/sensitive';
import type { Exclusion } from './material';

const GENERATED_PATH = [
  /(^|\/)(node_modules|dist|__generated__|__snapshots__)\//,
  /(\.min\.(js|css)|\.(js|css|d\.ts)\.map|\.snap|\.pb\.(go|cc|h)|_pb2(_grpc)?\.pyi?|\.g\.dart|\.generated\.\w+)$/i,
];
const GENERATED_MARK =
  /^[^\w'"`]*(@generated\b|(code |this file (is|was) )?(auto-?)?generated\b.*do not (edit|modify))/im;
const HEADER_LINES = 5;
const HEADER_BYTES = 1_000;
const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n/;

export const IN_LFS = { unread: 'It is stored in Git LFS, so git holds only a pointer to it.' };

/** The paths that no reviewer is given, by name or attribute. One that the user `named` is never skipped. */
export async function exclusionsOf(
  repository: Repository,
  paths: RepoPath[],
  named = new Set<RepoPath>(),
): Promise<Map<RepoPath, Exclusion>> {
  const [generated, filters] = await Promise.all([
    attributeOf(repository, 'linguist-generated', paths),
    attributeOf(repository, 'filter', paths),
  ]);
  const lockfiles = new Set(
    flagSensitive(paths).flatMap((each) => (each.reason === 'lockfile' ? each.path : [])),
  );

  const isGenerated = (path: RepoPath): boolean => {
    const declared = generated.get(path);
    return declared ? ['set', 'true'].includes(declared) : GENERATED_PATH.some((each) => each.test(path));
  };
  const exclusionOf = (path: RepoPath): Exclusion | undefined => {
    if (!path.startsWith(repository.prefix)) return { skipped: 'outside the workspace folder' };
    if (!named.has(path) && lockfiles.has(path)) return { skipped: 'lockfile' };
    if (!named.has(path) && isGenerated(path)) return { skipped: 'generated' };
    const filter = filters.get(path) ?? 'unset';
    if (filter === 'unset') return undefined;
    if (filter === 'lfs') return IN_LFS;
    return {
      unread: `It is stored through the git filter "${filter}", so git does not hold its real contents.`,
    };
  };
  return new Map(
    paths.flatMap((path) => {
      const exclusion = exclusionOf(path);
      return exclusion ? [[path, exclusion]] : [];
    }),
  );
}

export function saysGenerated(content: Buffer): boolean {
  return GENERATED_MARK.test(content.toString('utf8', 0, HEADER_BYTES).split('\n', HEADER_LINES).join('\n'));
}

/** A branch that is not checked out can put files in LFS that the user's own attributes do not. */
export function isLfsPointer(content: Buffer): boolean {
  return LFS_POINTER.test(content.toString('utf8', 0, HEADER_BYTES));
}

/** The value that the user's .gitattributes give each path, where they give one. */
async function attributeOf(
  repository: Repository,
  name: string,
  paths: RepoPath[],
): Promise<Map<string, string>> {
  const { stdout } = await repository.git(['check-attr', '-z', '--stdin', name], {
    input: joinFields(paths),
  });
  const fields = splitFields(stdout);
  return new Map(
    paths.flatMap((path, index) => {
      const value = fields[index * 3 + 2] ?? 'unspecified';
      return value === 'unspecified' ? [] : [[path, value]];
    }),
  );
}
