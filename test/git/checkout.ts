import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { commitTree } from '../../src/git/core/changes';
import type { CommitId, TreeId } from '../../src/git/core/ids';
import { Repository } from '../../src/git/core/repository';
import { applyLanding, prepareLanding, type Landing } from '../../src/git/landing/landing';
import type { Result } from '../../src/git/snapshots/fold';
import { Snapshots, type Snapshot } from '../../src/git/snapshots/snapshot';
import { scratchFolder, UserRepository, type Files } from '../support/repository';

/** Null removes a path. */
export type Edits = Record<string, string | Uint8Array | null | { mode: string; content: string }>;

export const TEN_LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\nten\n';

/** A user's repository, with Deputy's view of it. */
export class Checkout {
  private landings = 0;

  private constructor(
    readonly user: UserRepository,
    readonly repository: Repository,
  ) {}

  static async of(start: Files | UserRepository, folder = ''): Promise<Checkout> {
    const user = start instanceof UserRepository ? start : UserRepository.create(start);
    const repository = await Repository.open(user.path(folder));
    onTestFinished(() => repository.dispose());
    return new Checkout(user, repository);
  }

  snapshot(): Promise<Snapshot> {
    return new Snapshots(this.repository).take();
  }

  /** Built without the code under test. */
  edit(tree: TreeId | CommitId, edits: Edits): TreeId {
    const env = { ...process.env, GIT_INDEX_FILE: join(scratchFolder(), 'index') };
    const git = (args: string[], input: string | Uint8Array = ''): string =>
      execFileSync('git', args, { cwd: this.user.root, env, input, encoding: 'utf8', stdio: 'pipe' }).trim();
    const entries = Object.entries(edits).map(([path, edit]) => {
      if (edit === null) return `0 ${'0'.repeat(tree.length)}\t${path}\0`;
      const { mode, content } =
        typeof edit === 'object' && 'mode' in edit ? edit : { mode: '100644', content: edit };
      return `${mode} ${mode === '160000' ? content : git(['hash-object', '-w', '--stdin'], content)}\t${path}\0`;
    });
    git(['read-tree', tree]);
    git(['update-index', '-z', '--index-info'], entries.join(''));
    return git(['write-tree']) as TreeId;
  }

  async result(id: string, base: Snapshot, edits: Edits): Promise<Result> {
    const result = await commitTree(this.repository, this.edit(base.tree, edits), base.commit, id);
    return { id, base: base.commit, result };
  }

  async change(edits: Edits): Promise<{ id: string; from: TreeId; to: TreeId }> {
    const { tree } = await this.snapshot();
    return { id: `merge-${++this.landings}`, from: tree, to: this.edit(tree, edits) };
  }

  async prepare(edits: Edits): Promise<Landing> {
    return prepareLanding(this.repository, await this.change(edits));
  }

  /** Through JSON, as the journal would hand it back. */
  async land(edits: Edits): Promise<Landing> {
    const landing = JSON.parse(JSON.stringify(await this.prepare(edits))) as Landing;
    await applyLanding(this.repository, landing);
    return landing;
  }

  /** Every folder, link, byte and permission outside `.git`. */
  disk(folder = ''): Record<string, string> {
    const found: Record<string, string> = {};
    for (const name of readdirSync(this.user.path(folder))) {
      const path = folder + name;
      if (path === '.git') continue;
      const file = this.user.path(path);
      const stats = lstatSync(file);
      if (stats.isDirectory()) Object.assign(found, { [path]: 'folder' }, this.disk(`${path}/`));
      else if (stats.isSymbolicLink()) found[path] = `link to ${readlinkSync(file)}`;
      else found[path] = `${this.mode(path).toString(8)} ${readFileSync(file, 'latin1')}`;
    }
    return found;
  }

  mode(path: string): number {
    return lstatSync(this.user.path(path)).mode & 0o777;
  }

  remove(path: string): void {
    rmSync(this.user.path(path), { recursive: true });
  }

  script(path: string, body: string): string {
    this.user.write({ [path]: `#!/bin/sh\n${body}\n` });
    chmodSync(this.user.path(path), 0o755);
    return this.user.path(path);
  }

  files(tree: string): string[] {
    return this.user.git('ls-tree', '-r', '-z', '--name-only', tree).split('\0').slice(0, -1);
  }

  show(tree: string, path: string): string {
    return this.user.git('cat-file', 'blob', `${tree}:${path}`);
  }
}

/** A repository with no commit. */
export function emptyRepository(...flags: string[]): UserRepository {
  const user = new UserRepository(scratchFolder());
  user.git('init', '-q', ...flags);
  return user;
}

export function addSubmodule(user: UserRepository, path: string): void {
  const library = UserRepository.create({ 'lib.txt': 'library\n' });
  user.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, path);
  user.commit('Add a submodule');
}
