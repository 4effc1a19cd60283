import { stat } from 'node:fs/promises';
import { basename, isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import PQueue from 'p-queue';
import * as z from 'zod';
import { DeputyError, codeOf, messageOf, parseRequest } from '../contract/errors';
import { Emitter } from '../contract/events';
import { findStateDir } from '../git/core/locate';
import { placeKey } from '../git/core/paths';
import { Traffic } from '../models/traffic';
import { ownWorker } from '../workers/own/loop';
import { Engine } from './engine';
import type { Shared } from './parts/parts';
import type { Services } from './parts/services';
import { UnsavedFiles } from './parts/windows/unsaved-files';
import { dueDelivery } from './state/due-delivery';
import { Ledger, journalFile } from './state/ledger';
import type { TaskRecord } from './state/record';
import type { WaitOptions } from './state/until';

/** Reads files only, so that a window with nothing to do starts no process. */
async function hasOpenWork(folder: string): Promise<boolean> {
  const stateDir = await findStateDir(folder);
  if (!stateDir || !(await stat(journalFile(stateDir)).catch(() => undefined))) return false;
  const ledger = await Ledger.open(stateDir);
  ledger.checkpointIfDue();
  await ledger.close();
  const { landings, peers } = ledger.state;
  return (
    ledger.unsettled().length + landings.size > 0 || [...peers.keys()].some((id) => dueDelivery(ledger, id))
  );
}

/** A window's engines, one for each workspace folder that Deputy has been used in. */
export class Engines {
  readonly traffic: Traffic;
  private readonly didOpen = new Emitter<Engine>();
  readonly onDidOpen = this.didOpen.event;
  private readonly didClose = new Emitter<Engine>();
  readonly onDidClose = this.didClose.event;
  private readonly shared: Shared;
  private readonly unsaved: UnsavedFiles;
  private readonly opening = new Map<string, Promise<Engine>>();
  private readonly ready = new Map<string, Engine>();

  /** A `passive` process, such as one short command, leaves recovery and peers' mail to others. */
  constructor(
    private readonly services: Services,
    private readonly options: { passive?: boolean } = {},
  ) {
    this.traffic = new Traffic({
      budget: () => services.settings().requestBudget,
      costBudget: () => services.settings().costBudget,
      timing: services.timing,
    });
    this.unsaved = new UnsavedFiles(services);
    const editorId = this.unsaved.editor;
    this.shared = { services, traffic: this.traffic, slots: new PQueue(), worker: ownWorker, editorId };
  }

  folders(): string[] {
    return this.services.folders();
  }

  opened(): Engine[] {
    return [...this.ready.values()];
  }

  /** `wanted` is a folder's path, file URI or name. Without it, the first folder is meant. */
  async open(wanted?: string): Promise<Engine> {
    if (!this.services.trusted()) {
      throw new DeputyError(
        'invalid-request',
        'This workspace is not trusted, so nothing runs. Trust it to use Deputy.',
      );
    }
    const folder = this.resolveFolder(wanted);
    this.shared.slots.concurrency = this.services.settings().maxParallel;
    const opening = this.opening.get(folder) ?? this.openNow(folder);
    this.opening.set(folder, opening);
    return opening;
  }

  /** Without `wanted`, the first folder that is in a repository. */
  async openOrFirst(wanted?: string): Promise<Engine> {
    return (wanted === undefined ? (await this.all())[0] : undefined) ?? this.open(wanted);
  }

  /** Every folder that is in a repository. */
  async all(): Promise<Engine[]> {
    if (!this.services.trusted()) return [];
    const engines = this.folders().map((folder) =>
      this.open(folder).catch((error: unknown) => {
        if (codeOf(error) !== 'no-repository') throw error;
        return [];
      }),
    );
    return (await Promise.all(engines)).flat();
  }

  async openThoseWithWork(): Promise<void> {
    if (!this.services.trusted()) return;
    for (const folder of this.folders()) {
      try {
        if (await hasOpenWork(folder)) await this.open(folder);
      } catch (error) {
        this.services.log(messageOf(error));
      }
    }
  }

  async forTask(idOrName: string): Promise<Engine> {
    const holder = this.opened().find((engine) => {
      const task = engine.tasks.find(idOrName);
      return task && engine.tasks.owns(task);
    });
    if (holder) return this.open(holder.folder);
    const engines = await this.all();
    let sibling: Engine | undefined;
    for (const engine of engines) {
      const task = await engine.tasks.resolve(idOrName).catch((error: unknown) => {
        if (codeOf(error) !== 'unknown-task') throw error;
      });
      if (task && engine.tasks.owns(task)) return engine;
      if (task) sibling ??= engine;
    }
    // A task of a folder that is not open here can still be stopped or discarded.
    if (sibling) return sibling;
    const engine = engines[0] ?? (await this.open());
    await engine.tasks.resolve(idOrName);
    return engine;
  }

  /** The one folder of tasks that are to be verified or merged together. */
  async forTasks([first, ...others]: [string, ...string[]]): Promise<Engine> {
    const engine = await this.forTask(first);
    for (const other of others) {
      if ((await this.forTask(other)) === engine) continue;
      throw new DeputyError(
        'invalid-request',
        "These tasks belong to different folders. Verify and merge each folder's apart.",
      );
    }
    return engine;
  }

  async wait(ids?: string[], options?: WaitOptions): Promise<TaskRecord[]> {
    const named = parseRequest(z.array(z.string()).optional(), ids, 'The list of tasks');
    if (!named)
      return (
        await Promise.all((await this.all()).map((engine) => engine.tasks.wait(undefined, options)))
      ).flat();
    const owners = await Promise.all(named.map((id) => this.forTask(id)));
    await Promise.all(
      [...new Set(owners)].map((engine) =>
        engine.tasks.wait(
          named.filter((_, index) => owners[index] === engine),
          options,
        ),
      ),
    );
    return Promise.all(owners.map((engine, index) => engine.tasks.resolve(named[index] ?? '')));
  }

  settingsChanged(): void {
    this.shared.slots.concurrency = this.services.settings().maxParallel;
    this.traffic.refresh();
    for (const engine of this.opened()) engine.catalog.invalidate();
  }

  /** Lets other processes know, so that none merges over a file that is being edited here. */
  unsavedChanged(): void {
    this.unsaved.changed();
  }

  async foldersChanged(): Promise<void> {
    const gone = [...this.opening.keys()].filter((folder) => !this.folders().includes(folder));
    await Promise.all(gone.map((folder) => this.close(folder)));
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.opening.keys()].map((folder) => this.close(folder)));
    await this.unsaved.dispose();
  }

  private async openNow(folder: string): Promise<Engine> {
    try {
      const engine = await Engine.open(this.shared, folder, (opened) => {
        this.ready.set(folder, opened);
        this.didOpen.fire(opened);
      });
      if (!this.options.passive) await engine.serve();
      return engine;
    } catch (error) {
      this.opening.delete(folder);
      throw error;
    }
  }

  private async close(folder: string): Promise<void> {
    const engine = await this.opening.get(folder)?.catch(() => undefined);
    this.opening.delete(folder);
    this.ready.delete(folder);
    if (!engine) return;
    await engine.dispose();
    this.didClose.fire(engine);
  }

  private resolveFolder(wanted: string | undefined): string {
    const folders = this.folders();
    if (folders[0] === undefined)
      throw new DeputyError('no-repository', 'Open a folder in a git repository first.');
    const name = parseRequest(z.string().optional(), wanted, 'The folder');
    if (name === undefined) return folders[0];
    const path = name.startsWith('file:') ? fileURLToPath(name) : name;
    const matches = folders.filter((folder) =>
      isAbsolute(path) ? placeKey(folder) === placeKey(path) : basename(folder) === path,
    );
    if (matches[0] !== undefined && matches.length === 1) return matches[0];
    const message = `"${name}" does not name one workspace folder. Choose from ${folders.join(', ')}.`;
    throw new DeputyError('invalid-request', message);
  }
}
