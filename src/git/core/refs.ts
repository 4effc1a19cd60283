import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { codeOf, DeputyError } from '../../contract/errors';
import { mapInBatches } from './batches';
import { runLocking } from './detached';
import type { CommitId, RepoPath, TreeId } from './ids';
import { parentsOf } from './paths';
import type { Repository } from './repository';

type Pins = Record<string, CommitId | TreeId>;

const NAMESPACE = 'refs/deputy/';
/** Git holds a ref's lock for milliseconds, so one this old was left by a killed process. */
const ABANDONED_LOCK_MILLISECONDS = 2_000;

/** Changes to refs take effect in the order in which they were asked for. */
interface Queue {
  last: Promise<unknown>;
  /** The last batch, while it can still take calls. */
  open?: { run: unknown; calls: unknown[]; outcome: Promise<unknown> };
}

const queues = new WeakMap<Repository, Queue>();

/** Keeps objects from `git gc`. Names are below refs/deputy/. Calls made together share one git process. */
export async function pin(repository: Repository, pins: Pins): Promise<void> {
  Object.keys(pins).forEach(requireValidName);
  const batch = gather(repository, writeTogether, pins);
  const outcome = (await batch.outcome)[batch.position];
  if (outcome?.status === 'rejected') throw outcome.reason;
}

/** Removes every ref at or below each prefix. Calls made together share one git process. */
export async function unpin(repository: Repository, prefixes: string[]): Promise<void> {
  const names = prefixes.map((prefix) => prefix.replace(/\/$/, ''));
  names.forEach(requireValidName);
  if (names.length === 0) return;
  await gather(repository, remove, names).outcome;
}

export async function listPins(repository: Repository): Promise<string[]> {
  const { stdout } = await repository.git(['for-each-ref', '--format=%(refname:lstrip=2)', NAMESPACE]);
  return stdout.split('\n').filter(Boolean);
}

export async function pinned(repository: Repository, name: string): Promise<CommitId | undefined> {
  const args = ['rev-parse', '--quiet', '--verify', NAMESPACE + name];
  return (await repository.gitId<CommitId>(args, { allowExit: [1] })) || undefined;
}

/** When a pin was last written, or 0 once `git gc` has packed it. */
export async function pinnedAt(repository: Repository, name: string): Promise<number> {
  return (await stat(looseFile(repository, name)).catch(() => undefined))?.mtimeMs ?? 0;
}

/** Adds a call to the last batch if that is of the same kind and has not begun, and otherwise queues a new one. */
function gather<Call, Outcome>(
  repository: Repository,
  run: (repository: Repository, calls: Call[]) => Promise<Outcome>,
  call: Call,
): { position: number; outcome: Promise<Outcome> } {
  const queue = queues.get(repository) ?? { last: Promise.resolve() };
  queues.set(repository, queue);
  if (queue.open?.run !== run) {
    const calls: Call[] = [];
    const outcome = Promise.allSettled([queue.last, setImmediate()]).then(() => {
      if (queue.open?.calls === calls) queue.open = undefined;
      return run(repository, calls);
    });
    queue.open = { run, calls, outcome };
    queue.last = outcome;
  }
  return { position: queue.open.calls.push(call) - 1, outcome: queue.open.outcome as Promise<Outcome> };
}

function requireValidName(name: string): void {
  if (name.split('/').every((part) => /^[\w-]+(\.[\w-]+)*$/.test(part) && !part.endsWith('.lock'))) return;
  throw new DeputyError('invalid-request', `${JSON.stringify(name)} cannot name a git ref.`);
}

async function writeTogether(repository: Repository, calls: Pins[]): Promise<PromiseSettledResult<void>[]> {
  const [together] = await Promise.allSettled([write(repository, Object.assign({}, ...calls) as Pins)]);
  if (together.status === 'fulfilled' || calls.length === 1) return calls.map(() => together);
  // One caller's bad object must not fail the others.
  const outcomes: PromiseSettledResult<void>[] = [];
  for (const pins of calls) outcomes.push(...(await Promise.allSettled([write(repository, pins)])));
  return outcomes;
}

async function write(repository: Repository, pins: Pins): Promise<void> {
  const commands = Object.entries(pins).map(([name, id]) => `update ${NAMESPACE}${name} ${id}\n`);
  const update = (): Promise<unknown> =>
    repository.git(['update-ref', '--stdin'], { input: transaction(commands) });
  try {
    await update();
  } catch {
    await clearAbandonedLocks(repository, Object.keys(pins));
    await update();
  }
}

async function remove(repository: Repository, calls: string[][]): Promise<void> {
  const prefixes = calls.flat();
  // To delete any ref, git locks packed-refs, and a kill would leave that lock in the user's way.
  // A loose ref is only a file, so git is needed just for those that `git gc` has packed.
  await mapInBatches(prefixes, (prefix) =>
    rm(looseFile(repository, prefix), { recursive: true, force: true, maxRetries: 3 }).catch(
      (error: unknown) => {
        if (codeOf(error) !== 'ENOTDIR') throw error;
      },
    ),
  );
  const doomed = new Set<string>(prefixes);
  const packed = (await listPins(repository)).filter((name) =>
    [name, ...parentsOf(name as RepoPath)].some((prefix) => doomed.has(prefix)),
  );
  if (packed.length === 0) return;
  await clearAbandonedLocks(repository, packed);
  const commands = packed.map((name) => `delete ${NAMESPACE}${name}\n`);
  await runLocking(repository, ['update-ref', '--stdin'], transaction(commands));
}

/** Without the closing `commit`, git drops input that was cut short. */
function transaction(commands: string[]): string {
  return `start\n${commands.join('')}commit\n`;
}

async function clearAbandonedLocks(repository: Repository, names: string[]): Promise<void> {
  await mapInBatches(names, async (name) => {
    const lock = `${looseFile(repository, name)}.lock`;
    const takenAt = async (): Promise<number | undefined> =>
      (await stat(lock).catch(() => undefined))?.mtimeMs;
    const taken = await takenAt();
    if (taken === undefined) return;
    await setTimeout(Math.max(0, ABANDONED_LOCK_MILLISECONDS - Math.max(0, Date.now() - taken)));
    if ((await takenAt()) === taken) await rm(lock, { force: true });
  });
}

function looseFile(repository: Repository, name: string): string {
  return join(repository.commonDir, NAMESPACE, name);
}
