// Walks of a whole tree. Their garbage would stall the editor, so they are jobs for the launcher.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { readdir, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Job } from '../../launcher/job';
import { launch } from '../../launcher/launch';
import { mapInBatches } from '../core/batches';
import type { RepoPath } from '../core/ids';
import { removeTree } from './removal';
import { below, ifAbsent } from './worktree-disk';

const TURN_MILLISECONDS = 2;

interface SurveyOrder {
  tops: string[];
  /** What was changed after this time is removed. */
  removeAfter: number;
}

export interface Survey {
  newest: number;
  /** Of the path, size and time of each file that stays. */
  digest: string;
}

interface GitFolderSearch {
  root: string;
  skip: Set<string>;
}

const BYTES: Job<string, number> = { name: 'bytes', run: countBytes };
const SURVEY: Job<SurveyOrder, Survey> = { name: 'survey', run: survey };
const GIT_FOLDERS: Job<GitFolderSearch, RepoPath[]> = { name: 'git folders', run: gitFoldersIn };
export const WALKS = [BYTES, SURVEY, GIT_FOLDERS];

export function bytesBelow(folder: string): Promise<number> {
  return launch(BYTES, folder);
}

export function surveyTrees(order: SurveyOrder): Promise<Survey> {
  return launch(SURVEY, order);
}

/** Git neither lists nor cleans a `.git` inside a folder that it tracks. */
export function findGitFolders(root: string, skip: Set<string>): Promise<RepoPath[]> {
  return launch(GIT_FOLDERS, { root, skip });
}

function ifPresent<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    return ifAbsent(error);
  }
}

/**
 * Visits what is at or below a path in a fixed order, each folder after its contents. Follows no link. It blocks
 * for short turns, as a call through the thread pool costs several times the call itself.
 */
async function visitTree(
  top: string | Buffer,
  visit: (path: Buffer, stats: Stats) => void | Promise<void>,
): Promise<void> {
  let turnEnds = performance.now() + TURN_MILLISECONDS;
  const enter = async (path: Buffer): Promise<void> => {
    if (performance.now() > turnEnds) {
      await setImmediate();
      turnEnds = performance.now() + TURN_MILLISECONDS;
    }
    const stats = ifPresent(() => lstatSync(path));
    if (!stats) return;
    const names = stats.isDirectory() ? ifPresent(() => readdirSync(path, 'buffer')) : [];
    for (const name of names ?? []) await enter(below(path, name));
    await visit(path, stats);
  };
  await enter(Buffer.from(top));
}

async function countBytes(folder: string): Promise<number> {
  let bytes = 0;
  await visitTree(folder, (_path, stats) => {
    if (!stats.isDirectory()) bytes += stats.size;
  });
  return bytes;
}

async function survey({ tops, removeAfter }: SurveyOrder): Promise<Survey> {
  const hash = createHash('sha256');
  let newest = 0;
  for (const top of tops) {
    await visitTree(top, async (path, stats) => {
      newest = Math.max(newest, stats.ctimeMs);
      if (stats.ctimeMs <= removeAfter) {
        if (!stats.isDirectory()) hash.update(path).update(`\0${stats.size} ${stats.ctimeMs}\0`);
      } else if (stats.isDirectory()) {
        // Only an empty folder goes. One that set-up filled is newer merely because something was added to it.
        await rmdir(path).catch(() => undefined);
      } else {
        await removeTree(path);
      }
    });
  }
  return { newest, digest: hash.digest('hex') };
}

async function gitFoldersIn({ root, skip }: GitFolderSearch): Promise<RepoPath[]> {
  const found: RepoPath[] = [];
  for (let folders = ['']; folders.length > 0;) {
    const inner: string[] = [];
    await mapInBatches(folders, async (folder) => {
      for (const entry of (await readdir(join(root, folder), { withFileTypes: true }).catch(ifAbsent)) ??
        []) {
        const path = folder + entry.name;
        if (entry.name === '.git') found.push(path as RepoPath);
        else if (entry.isDirectory() && !skip.has(path)) inner.push(`${path}/`);
      }
    });
    folders = inner;
  }
  return found.filter((path) => path !== '.git');
}
