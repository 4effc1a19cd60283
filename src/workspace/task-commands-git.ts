import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SharedRuns } from '../contract/shared-runs';
import { splitFields } from '../git/core/command';
import type { Repository } from '../git/core/repository';
import { ifAbsent, statIfPresent } from '../git/pool/worktree-disk';

/** What every worktree shares with the user, by a name that is fit to show. */
type SharedState = Map<string, string>;

const CHANGES_NAMED = 20;

const readings = new WeakMap<Repository, SharedRuns<void, SharedState>>();

/**
 * Without a sandbox, a command can change the user's refs, stash, config and hooks. The function returned says
 * which have changed since this call. It cannot tell whether the user did so meanwhile.
 */
export async function watchSharedGit(repository: Repository): Promise<() => Promise<string[]>> {
  const reading = readings.get(repository) ?? new SharedRuns(() => readSharedState(repository));
  readings.set(repository, reading);
  const before = await reading.join();
  return async () => {
    const after = await reading.join();
    const names = [...new Set([...before.keys(), ...after.keys()])];
    const changes = names
      .filter((name) => before.get(name) !== after.get(name))
      .map((name) => describe(name, before.get(name), after.get(name)));
    const more = changes.length - CHANGES_NAMED;
    return more > 0 ? [...changes.slice(0, CHANGES_NAMED), `and ${more} more`] : changes;
  };
}

function describe(name: string, before: string | undefined, after: string | undefined): string {
  if (before === undefined) return `${name} was added`;
  // A ref's old value is what it takes to put it back. A setting's may be a secret.
  const was = name.startsWith('refs/') ? ` (it was ${before.slice(0, 12)})` : '';
  return `${name} was ${after === undefined ? 'removed' : 'changed'}${was}`;
}

async function readSharedState(repository: Repository): Promise<SharedState> {
  const { commonDir } = repository;
  const [refs, config, stashLog, hooks] = await Promise.all([
    repository.git(['for-each-ref', '--format=%(refname) %(objectname)']),
    repository.git(['config', '--local', '--list', '-z']),
    readFile(join(commonDir, 'logs', 'refs', 'stash'), 'utf8').catch(ifAbsent),
    readdir(join(commonDir, 'hooks')).catch(ifAbsent),
  ]);
  const state: SharedState = new Map();
  for (const [, name = '', id = ''] of refs.stdout.matchAll(/^(?!refs\/deputy\/)(\S+) (\w+)$/gm))
    state.set(name, id);
  // Dropping an older stash changes no ref.
  if (state.has('refs/stash')) state.set('refs/stash', `${state.get('refs/stash')}${stashLog ?? ''}`);
  for (const entry of splitFields(config.stdout)) {
    const name = `the git setting ${entry.split('\n', 1)[0]}`;
    state.set(name, (state.get(name) ?? '') + entry);
  }
  for (const hook of hooks ?? []) {
    state.set(`the hook ${hook}`, `${(await statIfPresent(join(commonDir, 'hooks', hook)))?.ctimeMs}`);
  }
  return state;
}
