import { messageOf } from '../../contract/errors';
import type { TaskRequest } from '../../contract/task';
import type { RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import { narrow } from '../../scope/narrow';
import { Scope } from '../../scope/scope';
import type { Uses } from '../parts/parts';
import { collisions, scopeOf } from '../state/claims';
import type { Collision } from '../state/claims';
import { assign } from './assign';
import { asksToEdit, roundsFor } from './rights';

/** A scope is previewed at each keystroke, and listing a large repository is slow. */
const LISTING_MS = 5_000;

export interface ScopePreview {
  /** How many existing files it matches. */
  files: number;
  problem?: string;
  collisions: Collision[];
  /** A part of it that nobody holds, when it collides and there is one. */
  narrowed?: string[];
}

/** Tracked files, and untracked ones that are not ignored. */
async function listFilesNow({ repository }: Uses<'repository'>): Promise<RepoPath[]> {
  const args = [
    'ls-files',
    '-z',
    '--full-name',
    '--cached',
    '--others',
    '--exclude-standard',
    '--deduplicate',
  ];
  const { stdout } = await repository.git(args, { cwd: repository.folder });
  return stdout.split('\0').filter(Boolean) as RepoPath[];
}

async function previewScope(
  parts: Uses<'ledger' | 'place'>,
  patterns: string[],
  after: string[],
  listing: () => Promise<RepoPath[]>,
): Promise<ScopePreview> {
  try {
    const scope = Scope.parse(patterns, parts.place.prefix);
    if (scope.patterns.length === 0) return { files: 0, collisions: [] };
    const matched = await scope.filter(await listing());
    parts.ledger.refresh();
    const found = collisions(parts.ledger, scope, { after });
    const held = found.map(({ holder }) => scopeOf(holder));
    const narrowed = found.length > 0 ? narrow(scope, held, matched) : [];
    return { files: matched.length, collisions: found, narrowed: narrowed.length > 0 ? narrowed : undefined };
  } catch (error) {
    return { files: 0, collisions: [], problem: messageOf(error) };
  }
}

/** Every round of every retry, fallback and validation. Hand-overs, summaries and repeated requests come on top. */
async function mostRequests(parts: Uses<'catalog'>, requests: TaskRequest[]): Promise<number> {
  const registry = await parts.catalog.current();
  const counts = requests.map((request) => {
    const editing = asksToEdit(request);
    const { agent, needsValidation } = assign(registry, request, editing);
    const takers = agent.source === 'built-in' ? [agent] : [agent, registry.fallback(editing)];
    const own = takers.map((each) => roundsFor(request, each, editing) * (each.delegation.maxRetries + 1));
    const judge = registry.fallback(false);
    const judging = needsValidation ? roundsFor({}, judge, false) * (judge.delegation.maxRetries + 1) : 0;
    return own.reduce((sum, count) => sum + count, judging);
  });
  return counts.reduce((sum, count) => sum + count, 0);
}

/** Previews a request: the files that its scope covers, and the most model requests that it can make. */
export class Estimates {
  private listing: { at: number; files: Promise<RepoPath[]> } | undefined;

  constructor(private readonly parts: Uses<'catalog' | 'ledger' | 'place' | 'repository'>) {}

  previewScope(patterns: string[], after: string[] = []): Promise<ScopePreview> {
    return previewScope(this.parts, patterns, after, () => this.listFiles());
  }

  /** Relative to the workspace folder. */
  async files(): Promise<string[]> {
    return (await this.listFiles()).map((path) => toFolderPath(this.parts.place.prefix, path));
  }

  mostRequests(requests: TaskRequest[]): Promise<number> {
    return mostRequests(this.parts, requests);
  }

  private listFiles(): Promise<RepoPath[]> {
    if (!this.listing || Date.now() - this.listing.at > LISTING_MS) {
      this.listing = { at: Date.now(), files: listFilesNow(this.parts) };
    }
    return this.listing.files;
  }
}
