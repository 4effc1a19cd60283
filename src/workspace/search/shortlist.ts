import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { abortable } from '../../contract/abortable';
import { SharedRuns } from '../../contract/shared-runs';
import { splitFields, STRICT_STAT } from '../../git/core/command';
import type { PathEntry } from '../../git/core/entries';
import type { CommitId, RepoPath } from '../../git/core/ids';
import { LIST_MARKS, parseMarks } from '../../git/core/marks';
import type { GitOptions, Repository } from '../../git/core/repository';
import { withIndexCopy } from '../../git/core/scratch';
import { inSyntaxOf, type Query } from './grep';

/** With more, a search of the commit itself is quicker: a pattern that common soon fills the answer. */
export const MOST_SHORTLISTED = 2_000;
/** Leaves time to search the commit itself, when the disk or someone else's pattern is slow. */
const SCAN_MILLISECONDS = 8_000;
const CONVERTED = ':(exclude,attr:!filter !ident !working-tree-encoding)';
/** What can make a pattern miss a line once a checkout has put a carriage return at its end. */
const MINDS_LINE_END = /\$|\\z|\(\?[!>(]|\(\*|[*+?}]\+/i;

interface Ask {
  commit: CommitId;
  query: Query;
}

type Answer = (paths: RepoPath[] | undefined) => void;

/** A search waits until the next pass takes it, which may be one that is already being prepared. */
class Passes {
  private readonly waiting = new Map<Ask, Answer>();
  private readonly runs = new SharedRuns<void, void>(() => this.run());

  constructor(private readonly repository: Repository) {}

  join(ask: Ask): Promise<RepoPath[] | undefined> {
    void this.runs.join();
    return new Promise((answer) => this.waiting.set(ask, answer));
  }

  private async run(): Promise<void> {
    if (this.waiting.size === 0) return;
    let taken = [...this.waiting.keys()];
    const lists = await scan(this.repository, () => (taken = [...this.waiting.keys()]));
    for (const ask of taken) {
      this.waiting.get(ask)?.(lists.get(ask));
      this.waiting.delete(ask);
    }
  }
}

const passes = new WeakMap<Repository, Passes>();

/**
 * A few files of the commit among which are all that match, or undefined if that cannot be said. Most of a commit
 * is in the user's checkout, where it needs no inflating and one pass serves every search made together.
 */
export async function shortlist(
  repository: Repository,
  ask: Ask,
  signal: AbortSignal,
): Promise<PathEntry[] | undefined> {
  if (!(await repository.isLarge())) return undefined;
  const shared = passes.get(repository) ?? new Passes(repository);
  passes.set(repository, shared);
  const paths = await abortable(shared.join(ask), signal);
  return paths && repository.tree(ask.commit).filesAmong(paths);
}

/** A file is ruled out only if the pass found nothing in it, and it held the commit's bytes from start to end. */
function scan(repository: Repository, takeAsks: () => Ask[]): Promise<Map<Ask, RepoPath[]>> {
  return withIndexCopy(repository, async (indexFile) => {
    const options = { indexFile, signal: AbortSignal.timeout(SCAN_MILLISECONDS) };
    const list = async (...args: string[]): Promise<RepoPath[]> =>
      splitFields((await repository.git([...STRICT_STAT, ...args], options)).stdout) as RepoPath[];
    const changed = ['-z', '--name-only', '--ignore-submodules=all'];
    const [marks, converted] = await Promise.all([
      repository.gitBytes(LIST_MARKS, options).then(({ bytes }) => parseMarks(bytes, 'utf8')),
      list('ls-files', '-z', '--', CONVERTED),
    ]);
    // Git compares times in whole seconds, so it would miss an edit made and undone in the second of the index.
    await setTimeout(Math.min(1_100, Math.max(0, (await stat(indexFile)).mtimeMs + 1_100 - Date.now())));

    const asks = takeAsks();
    const unlike = new Map<CommitId, RepoPath[]>();
    for (const commit of new Set(asks.map((ask) => ask.commit))) {
      const differing = await list('diff-index', '--cached', ...changed, commit, '--');
      const paths = [...marks.assumed, ...marks.skipped, ...converted, ...differing];
      if (paths.length <= MOST_SHORTLISTED) unlike.set(commit, paths);
    }
    const near = asks.filter(({ commit }) => unlike.has(commit));
    const matching = await matchOnDisk(repository, near, options);
    const touched = matching.length > 0 ? await list('diff-files', ...changed) : [];
    const lists = matching.map(([ask, paths]): [Ask, RepoPath[]] => [
      ask,
      [...new Set([...paths, ...touched, ...(unlike.get(ask.commit) ?? [])])].sort(),
    ]);
    return new Map(lists.filter(([, paths]) => paths.length <= 2 * MOST_SHORTLISTED));
    // The search of the commit reports whatever is wrong.
  }).catch(() => new Map());
}

/** Leaves out a search whose pattern is invalid or too common. */
async function matchOnDisk(
  repository: Repository,
  asks: Ask[],
  options: GitOptions,
): Promise<[Ask, RepoPath[]][]> {
  const [first] = asks;
  if (!first) return [];
  const inTwo = async (some: Ask[]): Promise<[Ask, RepoPath[]][]> => {
    const rest = asks.filter((ask) => !some.includes(ask));
    return [
      ...(await matchOnDisk(repository, some, options)),
      ...(await matchOnDisk(repository, rest, options)),
    ];
  };
  const { literal, ignoreCase } = first.query;
  const alike = asks.filter(({ query }) => !query.literal === !literal && !query.ignoreCase === !ignoreCase);
  if (alike.length < asks.length) return inTwo(alike);

  const patterns = asks.map(({ query }) => query.pattern);
  if (!literal && patterns.some((pattern) => MINDS_LINE_END.test(pattern))) patterns.push('\r');
  const args = ['-l', ...patterns.flatMap((pattern) => ['-e', pattern])];
  const output = await inSyntaxOf(first.query, (grep) =>
    repository.gitBytes([...grep, ...args], {
      ...options,
      allowExit: [1],
      stopPast: { fields: MOST_SHORTLISTED },
    }),
  ).catch(() => undefined);
  if (!output || output.cut) return asks.length > 1 ? inTwo(asks.slice(0, asks.length / 2)) : [];
  const paths = splitFields(output.bytes.toString()) as RepoPath[];
  return asks.map((ask) => [ask, paths]);
}
