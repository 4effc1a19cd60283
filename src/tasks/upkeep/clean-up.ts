import { readdir, readlink } from 'node:fs/promises';
import { messageOf } from '../../contract/errors';
import { pathWithin } from '../../git/core/paths';
import type { WorktreePool } from '../../git/pool/pool';
import type { Stock } from '../../workspace/provision/stock';
import type { Uses } from '../parts/parts';
import { isSettled } from '../state/record';
import type { TaskRecord } from '../state/record';
import { expire } from './expiry';

type Needs = Uses<'editor' | 'ledger' | 'presence' | 'repository' | 'worktrees'>;

export interface CleanUp {
  /** Bytes. */
  freed: number;
  /** Worktrees that no open task holds, and why each was left. */
  kept: { path: string; reason: string }[];
}

/** Where the editor and, on Linux, other programs are working. */
async function pathsInUse(parts: Uses<'editor'>): Promise<string[]> {
  const processes = (await readdir('/proc').catch(() => [])).filter((name) => /^\d+$/.test(name));
  const folders = await Promise.all(processes.map((id) => readlink(`/proc/${id}/cwd`).catch(() => '')));
  return [...parts.editor.openPaths(), ...folders.filter(Boolean)];
}

function roots({ worktrees, ledger }: Uses<'ledger' | 'worktrees'>): string[] {
  return [...new Set([worktrees.root(), ...[...ledger.state.tasks.values()].map((task) => task.lease.root)])];
}

function pools(parts: Uses<'ledger' | 'worktrees'>, kind: 'child' | 'verify'): WorktreePool[] {
  return roots(parts).map((root) => parts.worktrees.pool(kind, root));
}

async function stores(parts: Uses<'ledger' | 'worktrees'>): Promise<(WorktreePool | Stock)[]> {
  const stocks = await Promise.all(roots(parts).map((root) => parts.worktrees.stock(root)));
  return [...pools(parts, 'child'), ...pools(parts, 'verify'), ...stocks];
}

export async function diskUse(parts: Uses<'ledger' | 'worktrees'>): Promise<number> {
  const sizes = await Promise.all((await stores(parts)).map((store) => store.diskUse()));
  return sizes.reduce((sum, size) => sum + size, 0);
}

async function lastHolder({ ledger }: Uses<'ledger'>, owner: string): Promise<TaskRecord | undefined> {
  await ledger.resolve(owner).catch(() => undefined);
  const holders = [...ledger.state.tasks.values()].filter((task) => task.lease.owner === owner);
  return holders.toSorted((a, b) => a.createdAt - b.createdAt).at(-1);
}

/** Takes back what finished tasks and dead windows still hold. Only a person's request takes a visited worktree. */
export async function reclaim(parts: Needs, options: { visited: boolean }): Promise<CleanUp['kept']> {
  const { presence, worktrees } = parts;
  for (const pool of pools(parts, 'verify')) {
    for (const owner of await pool.owners()) {
      if (await presence.isAbandoned(owner)) await pool.release(owner);
    }
  }
  const kept: CleanUp['kept'] = [];
  let inUse: string[] | undefined;
  for (const pool of pools(parts, 'child')) {
    for (const owner of await pool.owners()) {
      const task = await lastHolder(parts, owner);
      if (task && !isSettled(task)) continue;
      const path = (await pool.find(owner).catch(() => undefined))?.root;
      inUse ??= await pathsInUse(parts);
      const reason = !task
        ? 'no task in the journal owns it'
        : path && inUse.some((each) => pathWithin(path, each) !== undefined)
          ? 'a terminal, an editor or a program has it open'
          : await worktrees.release(task.id, options).catch(messageOf);
      if (reason) kept.push({ path: path ?? owner, reason });
    }
  }
  return kept;
}

export async function cleanUp(parts: Needs): Promise<CleanUp> {
  await parts.worktrees.idle();
  const before = await diskUse(parts);
  const kept = await reclaim(parts, { visited: true });
  for (const store of await stores(parts)) await store.sweep({ all: true });
  await parts.worktrees.idle();
  await expire(parts);
  return { freed: Math.max(0, before - (await diskUse(parts))), kept };
}
