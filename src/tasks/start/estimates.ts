import { messageOf } from '../../contract/errors';
import type { TaskRequest } from '../../contract/task';
import type { RepoPath } from '../../git/core/ids';
import { narrow } from '../../scope/narrow';
import { Scope } from '../../scope/scope';
import { assign } from './assign';
import { collisions, scopeOf } from '../state/claims';
import type { Collision } from '../state/claims';
import type { Context } from '../parts/parts';
import { roundsFor } from './rights';

export interface ScopePreview {
  /** How many existing files it matches. */
  files: number;
  problem?: string;
  collisions: Collision[];
  /** A part of it that nobody holds, when it collides and there is one. */
  narrowed?: string[];
}

/** Tracked files, and untracked ones that are not ignored. */
export async function listFilesNow({ repository }: Context): Promise<RepoPath[]> {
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

export async function previewScope(
  context: Context,
  patterns: string[],
  after: string[],
  listing: () => Promise<RepoPath[]>,
): Promise<ScopePreview> {
  try {
    const scope = Scope.parse(patterns, context.place.prefix);
    if (scope.patterns.length === 0) return { files: 0, collisions: [] };
    const matched = await scope.filter(await listing());
    context.ledger.refresh();
    const found = collisions(context.ledger, scope, { after });
    const held = found.map(({ holder }) => scopeOf(holder));
    const narrowed = found.length > 0 ? narrow(scope, held, matched) : [];
    return { files: matched.length, collisions: found, narrowed: narrowed.length > 0 ? narrowed : undefined };
  } catch (error) {
    return { files: 0, collisions: [], problem: messageOf(error) };
  }
}

/** Every round of every retry, fallback and validation. Hand-overs and repeats after a provider's error come on top. */
export async function mostRequests(context: Context, requests: TaskRequest[]): Promise<number> {
  const registry = await context.catalog.current();
  const counts = requests.map((request) => {
    const editing = Boolean(request.scope?.length);
    const { agent, needsValidation } = assign(registry, request, editing);
    const takers = agent.source === 'built-in' ? [agent] : [agent, registry.fallback(editing)];
    const own = takers.map((each) => roundsFor(request, each, editing) * (each.delegation.maxRetries + 1));
    const judge = registry.fallback(false);
    const judging = needsValidation ? roundsFor({}, judge, false) * (judge.delegation.maxRetries + 1) : 0;
    return own.reduce((sum, count) => sum + count, judging);
  });
  return counts.reduce((sum, count) => sum + count, 0);
}
