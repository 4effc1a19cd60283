import { posix } from 'node:path';
import * as vscode from 'vscode';
import { DeputyError } from '../../contract/errors';
import { listed } from '../../contract/wording';
import { toFolderPath } from '../../git/core/paths';
import type { Engine } from '../../tasks/engine';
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

export async function openChanges(engine: Engine, ids: string[]): Promise<void> {
  const tasks = await Promise.all(ids.map((id) => engine.tasks.resolve(id)));
  const names = listed(tasks.map(({ name }) => name));
  const resources = tasks
    .flatMap((task) => diffsOf(engine, task))
    .map(({ path, kind, before, after }) => [
      uriOf(engine, path),
      kind === 'added' ? undefined : before,
      kind === 'deleted' ? undefined : after,
    ]);
  if (resources.length === 0) throw new DeputyError('invalid-request', `Nothing was changed by ${names}.`);
  await vscode.commands.executeCommand('vscode.changes', `Changes by ${names}`, resources);
}
