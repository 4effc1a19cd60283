import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import PQueue from 'p-queue';
import { LIMITS } from '../contract/limits';
import { commitAmended, type Amendment } from '../git/core/amend';
import { entriesBetween } from '../git/core/changes';
import type { CommitId, RepoPath } from '../git/core/ids';
import { canHoldPath, foldCase, parentsOf } from '../git/core/paths';
import { pin } from '../git/core/refs';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import { treeOf } from '../git/snapshots/fold';
import { noteWritten } from './worktree-files';

const ATTRIBUTES = '.gitattributes';
/** Any file system takes a path this long. */
const PATH_BYTES = 200;

/** A regular file, or the place for one, whose bytes git stores as they are written. */
interface PlainFile {
  mode: string;
  bytes?: Buffer;
  /** Otherwise git might convert line ends. */
  keepsCrlf: boolean;
}

/**
 * A task's edits, made straight in git's object store while it has no worktree. Each is a pinned commit.
 * It takes only plain cases, and answers false to the rest, such as links, filters and mistakes: a worktree decides those.
 */
export class Draft {
  /** A child of the base, once there is an edit. */
  commit: CommitId;
  private readonly turns = new PQueue({ concurrency: 1 });
  private closed = false;

  constructor(
    private readonly repository: Repository,
    private readonly task: { base: CommitId; start: CommitId; ref: string },
  ) {
    this.commit = task.start;
  }

  get hasEdits(): boolean {
    return this.commit !== this.task.start;
  }

  read(path: RepoPath): Promise<{ bytes?: Buffer } | undefined> {
    return this.turns.add(() => this.plain(path));
  }

  write(path: RepoPath, bytes: Buffer): Promise<boolean> {
    return this.amend(async () => {
      const file = await this.plain(path);
      if (!file || bytes.length > LIMITS.fileWriteBytes || (bytes.includes('\r') && !file.keepsCrlf)) return;
      return [{ path, file: { mode: file.mode, bytes } }];
    });
  }

  move(from: RepoPath, to: RepoPath): Promise<boolean> {
    return this.amend(async () => {
      const [source, target] = await Promise.all([this.plain(from), this.plain(to)]);
      if (!source?.bytes || source.bytes.includes('\r') || !target || target.bytes) return;
      return [{ path: from }, { path: to, file: { mode: source.mode, bytes: source.bytes } }];
    });
  }

  remove(path: RepoPath): Promise<boolean> {
    return this.amend(async () => ((await this.plain(path))?.bytes ? [{ path }] : undefined));
  }

  /** Takes no more edits. */
  async close(): Promise<void> {
    this.closed = true;
    await this.turns.onIdle();
  }

  /** Makes the same edits in a checkout of the start. */
  async applyTo(worktree: Worktree): Promise<void> {
    if (!this.hasEdits) return;
    const changes = await entriesBetween(this.repository, this.task.start, this.commit);
    await noteWritten(
      worktree,
      changes.map(({ path }) => path),
    );
    await worktree.apply(changes);
  }

  private amend(plan: () => Promise<Amendment[] | undefined>): Promise<boolean> {
    return this.turns.add(async () => {
      const { repository, task } = this;
      const amendments = await plan();
      if (!amendments) return false;
      const onto = { tree: await treeOf(repository, this.commit), parent: task.base };
      const commit = await commitAmended(repository, { ...onto, message: "A task's result" }, amendments);
      await pin(repository, { [task.ref]: commit });
      this.commit = commit;
      return true;
    });
  }

  private async plain(path: RepoPath): Promise<PlainFile | undefined> {
    if (this.closed || !canHoldPath(path) || Buffer.byteLength(path) > PATH_BYTES) return undefined;
    if (foldCase(posix.basename(path)) === ATTRIBUTES) return undefined;
    const tree = this.repository.tree(this.commit);
    if ((await tree.spelling(path)) !== path) return undefined;
    for (const folder of parentsOf(path)) {
      if (((await tree.entry(folder))?.kind ?? 'folder') !== 'folder') return undefined;
    }
    const { kind = 'file', mode = '100644' } = (await tree.entry(path)) ?? {};
    if (kind !== 'file' || !(await this.hasUsersAttributes(path))) return undefined;

    const { text, eol, crlf, ...conversions } = await this.repository.tree(this.task.start).attributes(path);
    if (Object.keys(conversions).length > 0) return undefined;
    const bytes = await tree.read(path);
    // Unless told that a file is text, git leaves alone one that it already stores with CRLF.
    const keepsCrlf = Boolean(bytes?.includes('\r\n')) && (text ?? 'auto') === 'auto' && !eol && !crlf;
    return { mode, bytes, keepsCrlf };
  }

  /** Git answers from the user's attribute files, which an earlier task's result or another branch may differ from. */
  private async hasUsersAttributes(path: RepoPath): Promise<boolean> {
    const tree = this.repository.tree(this.task.start);
    const rules = (bytes?: Buffer): string => bytes?.toString('latin1').replaceAll('\r', '') ?? '';
    const same = ['', ...parentsOf(path)].map(async (folder) => {
      const file = posix.join(folder, ATTRIBUTES) as RepoPath;
      const users = await readFile(join(this.repository.root, file)).catch(() => undefined);
      return rules(users) === rules(await tree.read(file));
    });
    return (await Promise.all(same)).every(Boolean);
  }
}
