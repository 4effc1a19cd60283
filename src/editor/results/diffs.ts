import { posix } from 'node:path';
import * as vscode from 'vscode';
import { DeputyError } from '../../contract/errors';
import { listed } from '../../contract/wording';
import { toFolderPath } from '../../git/core/paths';
import type { Engine } from '../../tasks/engine';
import { diffBetween } from '../../tasks/merge/rival-diff';
import type { TaskRecord } from '../../tasks/state/record';
import { uriOf } from '../resources';
import { uriAt } from './result-files';

interface Diff {
  /** Relative to the workspace folder. */
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  before: vscode.Uri;
  after: vscode.Uri;
}

function diffsOf({ folder }: Engine, { id, name, base, result, place, expired }: TaskRecord): Diff[] {
  if (expired)
    throw new DeputyError('invalid-request', `The result of ${name} is too old, and is no longer kept.`);
  if (!base || !result) return [];
  return result.changes.map(({ path, kind }) => ({
    path: toFolderPath(place.prefix, path),
    kind,
    before: uriAt(path, { folder, commit: base, task: id, side: 'before' }),
    after: uriAt(path, { folder, commit: result.commit, task: id, side: 'after' }),
  }));
}

export async function openDiff(engine: Engine, id: string, path: string): Promise<void> {
  const task = await engine.tasks.resolve(id);
  const diff = diffsOf(engine, task).find((each) => each.path === path);
  if (!diff) throw new DeputyError('invalid-request', `${task.name} has not changed ${path}.`);
  const title = `${posix.basename(path)} (${task.name})`;
  await vscode.commands.executeCommand('vscode.diff', diff.before, diff.after, title);
}

async function showAll(engine: Engine, title: string, diffs: Diff[]): Promise<void> {
  const resources = diffs.map(({ path, kind, before, after }) => [
    uriOf(engine, path),
    kind === 'added' ? undefined : before,
    kind === 'deleted' ? undefined : after,
  ]);
  await vscode.commands.executeCommand('vscode.changes', title, resources);
}

export async function openChanges(engine: Engine, ids: string[]): Promise<void> {
  const tasks = await Promise.all(ids.map((id) => engine.tasks.resolve(id)));
  const names = listed(tasks.map(({ name }) => name));
  const diffs = tasks.flatMap((task) => diffsOf(engine, task));
  if (diffs.length === 0) throw new DeputyError('invalid-request', `Nothing was changed by ${names}.`);
  await showAll(engine, `Changes by ${names}`, diffs);
}

export async function openComparison(engine: Engine, first: string, second: string): Promise<void> {
  const { folder, repository, tasks } = engine;
  const [a, b] = await Promise.all([tasks.resolve(first), tasks.resolve(second)]);
  const { from, to, changes } = await diffBetween(repository, a, b);
  if (changes.length === 0)
    throw new DeputyError('invalid-request', `${a.name} and ${b.name} made the very same change.`);
  const diffs = changes.map(({ path, kind }) => ({
    path: toFolderPath(repository.prefix, path),
    kind,
    before: uriAt(path, { folder, commit: from, task: a.id, side: 'after' }),
    after: uriAt(path, { folder, commit: to, task: b.id, side: 'after' }),
  }));
  await showAll(engine, `From ${a.name} to ${b.name}`, diffs);
}
