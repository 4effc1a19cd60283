import { posix } from 'node:path';
import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { readBounded } from '../git/core/bounded';
import type { BoundedOutput } from '../git/core/bounded';
import { GitFailure } from '../git/core/command';
import type { CommitId, RepoPath } from '../git/core/ids';
import { parentsOf, toFolderPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import { expandPattern, hasWildcard } from '../scope/pattern';
import { Scope } from '../scope/scope';

const LINKS_FOLLOWED = 10;
const MATCHES_A_FILE = 30;
const MATCHES_SHOWN = 200;
const LINE_CHARACTERS = 240;

/** A child's view of one commit, straight from git's object store. */
export class CommitFiles {
  constructor(
    private readonly repository: Repository,
    private readonly commit: CommitId,
  ) {}

  /** Follows links, as long as they stay inside the repository. */
  async read(path: RepoPath, hops = 0): Promise<Buffer | undefined> {
    const tree = this.repository.tree(this.commit);
    const entry = await tree.entry(path);
    if (entry?.kind === 'file') return tree.read(path);
    if (entry?.kind === 'folder') this.refuse(path, 'is a folder. Use list_files.');

    for (const step of entry ? [path] : parentsOf(path)) {
      const kind = (await tree.entry(step))?.kind;
      if (kind === 'submodule') this.refuse(step, 'is a submodule, whose files are not available.');
      if (kind !== 'link') continue;
      const target = String(await tree.read(step));
      const real = posix.join(posix.dirname(step), target, path.slice(step.length));
      if (posix.isAbsolute(target) || real.split('/')[0] === '..' || hops === LINKS_FOLLOWED) {
        this.refuse(step, 'is a link that leads out of the repository. Leave it.');
      }
      return this.read(real as RepoPath, hops + 1);
    }
    return undefined;
  }

  async list(glob = '**'): Promise<string[]> {
    const { prefix } = this.repository;
    const files = await Scope.parse([glob], prefix).filter(await this.repository.tree(this.commit).list());
    return files.map((path) => toFolderPath(prefix, path));
  }

  async search(pattern: string, glob: string | undefined, signal: AbortSignal): Promise<string> {
    const { text, cut } = await this.grep(pattern, this.pathspecs(glob), signal);
    const matches: string[] = [];
    for (const [, name = '', line, content = ''] of text.matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n?/gy)) {
      if (matches.length === MATCHES_SHOWN)
        return [...matches, '[More lines match. Narrow the search.]'].join('\n');
      const path = toFolderPath(this.repository.prefix, name.slice(this.commit.length + 1) as RepoPath);
      const shown = content.length > LINE_CHARACTERS ? `${content.slice(0, LINE_CHARACTERS)}…` : content;
      matches.push(`${path}:${line}: ${shown.trimEnd().replace(/\p{Surrogate}/gu, '')}`);
    }
    return [...matches, ...(cut ? ['[A very long line ended the search. Narrow the glob.]'] : [])].join('\n');
  }

  private async grep(pattern: string, pathspecs: string[], signal: AbortSignal): Promise<BoundedOutput> {
    const run = (syntax: string): Promise<BoundedOutput> => {
      const flags = ['-z', '-n', '-I', '--no-color', '--no-column', '--no-recurse-submodules', syntax];
      const args = ['grep', ...flags, `-m${MATCHES_A_FILE}`, '-e', pattern, this.commit, '--', ...pathspecs];
      return readBounded(this.repository, args, { signal, allowExit: [1] });
    };
    return run('--perl-regexp').catch((error: unknown) => {
      // Models write Perl's syntax, but Apple's git is built without it.
      if (error instanceof GitFailure && error.stderr.includes('USE_LIBPCRE'))
        return run('--extended-regexp');
      throw error;
    });
  }

  /** Git's globs have character classes and no braces; Deputy's are the other way round. */
  private pathspecs(glob = '**'): string[] {
    const { prefix } = this.repository;
    const [pattern = '**'] = Scope.parse([glob]).patterns;
    return expandPattern(pattern, LIMITS.scopeAlternatives).map((segments) => {
      const path = segments.join('/');
      if (!hasWildcard(path)) return `:(literal)${prefix}${path}`;
      return `:(glob)${prefix.replace(/[[*?\\]/g, '\\$&')}${path.replaceAll('[', '\\[')}`;
    });
  }

  private refuse(path: RepoPath, why: string): never {
    throw new DeputyError('invalid-request', `${toFolderPath(this.repository.prefix, path) || '.'} ${why}`);
  }
}
