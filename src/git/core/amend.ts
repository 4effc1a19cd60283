import type { GitRunner } from './command';
import type { CommitId, RepoPath, TreeId } from './ids';

/** The bytes that git is to store for a file. Without them, the file is removed. */
export interface Amendment {
  path: RepoPath;
  file?: { mode: string; bytes: Buffer };
}

/** Never written: the import forgets it before it ends. */
const BRANCH = 'refs/deputy/import';

/** Commits the tree with these changes. One process does it with no index, so the tree's size does not matter. */
export async function commitAmended(
  repository: GitRunner,
  { tree, parent, message }: { tree: TreeId; parent: CommitId; message: string },
  amendments: Amendment[],
): Promise<CommitId> {
  const data = (bytes: Buffer): (string | Buffer)[] => [`data ${bytes.length}\n`, bytes, '\n'];
  const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const stream = [
    `commit ${BRANCH}\nmark :1\ncommitter Deputy <deputy@localhost> now\n`,
    ...data(Buffer.from(`${message}\n`)),
    `from ${parent}\nM 040000 ${tree} ""\n`,
    ...amendments.flatMap(({ path, file }) =>
      file ? [`M ${file.mode} inline ${quoted(path)}\n`, ...data(file.bytes)] : `D ${quoted(path)}\n`,
    ),
    `\nget-mark :1\nreset ${BRANCH}\n`,
  ];
  // Loose objects, or each edit would leave a pack of its own.
  const args = ['-c', 'fastimport.unpackLimit=10000', 'fast-import', '--quiet', '--date-format=now'];
  const { stdout } = await repository.git(args, {
    input: Buffer.concat(stream.map((part) => Buffer.from(part))),
  });
  return stdout.trim() as CommitId;
}
