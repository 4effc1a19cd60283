import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { LIMITS } from '../../contract/limits';
import { count } from '../../contract/wording';
import { mapInBatches } from '../../git/core/batches';
import { withinSearchTime } from '../../git/core/bounded';
import type { PathEntry } from '../../git/core/entries';
import { filteredAmong, withCheckout } from '../../git/core/filters';
import type { CommitId, RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import { withEntryIndex } from '../../git/core/scratch';
import { inside, submodulesOf } from '../../git/core/submodules';
import { isBinary } from '../../git/landing/line-endings';
import { overlap } from '../../scope/overlap';
import { Scope } from '../../scope/scope';
import { grep } from './grep';
import type { Hits, Query } from './grep';
import { listHits } from './listing';
import { MOST_SHORTLISTED, shortlist } from './shortlist';

/** Each has to be written to disk first. */
const FILTERED_BYTES = 64 * 2 ** 20;
const PATHS_NAMED = 5;
const LFS_POINTER = 'version https://git-lfs';

/** The repository itself, whose path is '', or a submodule. */
interface Source {
  path: string;
  repository: Repository;
  commit: CommitId;
}

/** Searches a commit as the user's checkout of it would be, and says what it left out. */
export function searchCommit(
  repository: Repository,
  commit: CommitId,
  query: Query,
  stop: AbortSignal,
): Promise<string> {
  return withinSearchTime(stop, async (signal) => {
    const { prefix } = repository;
    const scope = Scope.parse([query.glob ?? '**'], prefix);
    const hits: Hits = { files: [], cut: false };
    const unsearched: RepoPath[] = [];
    for (const { path, ...source } of [
      { path: '', repository, commit },
      ...(await submodulesOf(repository, commit)),
    ]) {
      if (path && !overlap(scope, Scope.parse(['**'], path))) continue;
      const found =
        source.repository &&
        (await searchSource({ ...source, path, repository: source.repository }, scope, query, signal));
      unsearched.push(...(found?.unsearched ?? [path as RepoPath]));
      for (const { files, cut } of found?.hits ?? []) {
        hits.files = hits.files.concat(
          files.map((file) => ({ ...file, path: toFolderPath(prefix, inside(path, file.path)) })),
        );
        hits.cut ||= cut;
      }
    }

    const listing = listHits(hits, query);
    if (listing.length === 0) listing.push('No line matches. Try a shorter pattern or a wider glob.');
    if (unsearched.length > 0) {
      const names = unsearched.slice(0, PATHS_NAMED).map((path) => toFolderPath(prefix, path));
      const more = unsearched.length > PATHS_NAMED ? ` and ${unsearched.length - PATHS_NAMED} more` : '';
      listing.push(`[Not searched, being too large or not checked out: ${names.join(', ')}${more}.]`);
    }
    const outside = await scope.filter([...(await repository.tree(commit).outsideCone())]);
    if (outside.length > 0)
      listing.push(`[Not searched: ${count(outside.length, 'file')} outside the user's sparse checkout.]`);
    return listing.join('\n');
  });
}

async function searchSource(
  { path: home, repository, commit }: Source,
  scope: Scope,
  query: Query,
  signal: AbortSignal,
): Promise<{ hits: Hits[]; unsearched: RepoPath[] }> {
  const tree = repository.tree(commit);
  const inScope = async (entries: PathEntry[]): Promise<PathEntry[]> => {
    const matching = new Set(await scope.filter(entries.map(({ path }) => inside(home, path))));
    return entries.filter(({ path }) => matching.has(inside(home, path)));
  };
  let chosen = query.glob || scope.prefix ? await inScope(await tree.entries()) : undefined;
  if (!chosen || chosen.length > MOST_SHORTLISTED) {
    const few = await shortlist(repository, { commit, query }, signal);
    if (few) chosen = chosen ? await inScope(few) : few;
  }
  const wanted = chosen ?? (await tree.entries());
  const filtered = await (chosen
    ? filteredAmong(
        repository,
        chosen.map(({ path }) => path),
      )
    : tree.filtered());
  const plain = wanted.filter(({ path }) => !filtered.has(path));
  const behindFilter = await worthChecking(
    repository,
    wanted.filter(({ path }) => filtered.has(path)),
  );

  const hits: Hits[] = [];
  if (!chosen && filtered.size === 0 && (await tree.outsideCone()).size === 0) {
    hits.push(await grep(repository, query, commit, { signal }));
  } else if (plain.length > 0) {
    const search = (indexFile: string): Promise<Hits> =>
      grep(repository, query, '--cached', { indexFile, signal });
    hits.push(await withEntryIndex(repository, plain, search));
  }
  if (behindFilter.chosen.length > 0) {
    const search = (cwd: string): Promise<Hits> => grep(repository, query, '--no-index', { cwd, signal });
    hits.push(await withCheckout(repository, behindFilter.chosen, search, signal));
  }
  return { hits, unsearched: behindFilter.left.map((path) => inside(home, path)) };
}

/** Files behind a filter are often huge or binary. The user's own copies say which, without running it. */
async function worthChecking(
  { root }: Repository,
  entries: PathEntry[],
): Promise<{ chosen: PathEntry[]; left: RepoPath[] }> {
  const copies = await mapInBatches(entries, (entry) => peek(join(root, entry.path)).catch(() => undefined));
  const chosen: PathEntry[] = [];
  const left: RepoPath[] = [];
  let room = FILTERED_BYTES;
  for (const [index, entry] of entries.entries()) {
    const { start = Buffer.alloc(0), size = 0 } = copies[index] ?? {};
    if (isBinary(start)) continue;
    if (size > Math.min(room, LIMITS.fileReadBytes) || start.indexOf(LFS_POINTER) === 0) {
      left.push(entry.path);
    } else {
      chosen.push(entry);
      room -= size;
    }
  }
  return { chosen, left };
}

async function peek(file: string): Promise<{ start: Buffer; size: number }> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read();
    return { start: buffer.subarray(0, bytesRead), size: (await handle.stat()).size };
  } finally {
    await handle.close();
  }
}
