import { joinFields, splitFields } from '../git/core/command';
import type { RepoPath } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import { flagSensitive } from '../verify/sensitive';

const GENERATED_PATH = [
  /(^|\/)(node_modules|dist|__generated__|__snapshots__)\//,
  /(\.min\.(js|css)|\.(js|css|d\.ts)\.map|\.snap|\.pb\.(go|cc|h)|_pb2(_grpc)?\.pyi?|\.g\.dart|\.generated\.\w+)$/i,
];
const GENERATED_MARK =
  /^[^\w'"`]*(@generated\b|(code |this file (is|was) )?(auto-?)?generated\b.*do not (edit|modify))/im;
const HEADER_LINES = 5;
const HEADER_BYTES = 1_000;

/** Why each lockfile or generated file among the paths is not worth a reviewer's time. */
export async function skippedByName(
  repository: Repository,
  paths: RepoPath[],
): Promise<Map<RepoPath, string>> {
  const declared = await generatedAttribute(repository, paths);
  const reasons = new Map<RepoPath, string>();
  for (const path of paths) {
    if (declared.get(path) ?? GENERATED_PATH.some((pattern) => pattern.test(path)))
      reasons.set(path, 'generated');
  }
  for (const { path, reason } of flagSensitive(paths)) if (reason === 'lockfile') reasons.set(path, reason);
  return reasons;
}

export function saysGenerated(content: Buffer): boolean {
  return GENERATED_MARK.test(content.toString('utf8', 0, HEADER_BYTES).split('\n', HEADER_LINES).join('\n'));
}

/** `linguist-generated` in .gitattributes, which can also say that a file in dist/ is not. */
async function generatedAttribute(repository: Repository, paths: RepoPath[]): Promise<Map<string, boolean>> {
  const { stdout } = await repository.git(['check-attr', '-z', '--stdin', 'linguist-generated'], {
    input: joinFields(paths),
  });
  const fields = splitFields(stdout);
  return new Map(
    paths.flatMap((path, index) => {
      const value = fields[index * 3 + 2] ?? 'unspecified';
      return value === 'unspecified' ? [] : [[path, value === 'set' || value === 'true']];
    }),
  );
}
