import * as vscode from 'vscode';
import { apiCalls } from '../api/calls';
import type { DeputyApi } from '../contract/api';
import type { Task } from '../contract/task';
import type { Engines } from '../tasks/engines';
import { toTask } from '../tasks/state/record';
import { withEachEngine } from './each-engine';

export function createApi(context: vscode.ExtensionContext, engines: Engines): DeputyApi {
  // The editor's emitter keeps a listener's error away from the engine.
  const changed = new vscode.EventEmitter<Task>();
  const relay = withEachEngine(engines, (engine) =>
    engine.onDidChange((change) => {
      const task = change.kind === 'task' && engine.tasks.find(change.id);
      if (!task) return;
      const copy = toTask(task);
      // A listener may call the API, which must not happen in the middle of a journal write.
      queueMicrotask(() => changed.fire(copy));
    }),
  );
  context.subscriptions.push(changed, relay);
  return { ...apiCalls(engines), onDidChangeTask: changed.event };
}
