import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { abortable } from '../../contract/abortable';
import { codeOf, messageOf } from '../../contract/errors';
import type { Workplace } from '../../shell/shell';
import type { Runner } from '../../workers/acp/known';
import { commandLineOf } from '../../workers/acp/launch';
import type { Stage } from '../../workers/acp/stage';
import { driveRunner } from '../../workers/acp/worker';
import type { Assignment, ChildEnding, ChildHost, ChildOutcome, Worker } from '../../workers/worker';
import { watchSharedGit } from '../../workspace/task-commands-git';
import { pointAtPrivateGit, withPrivateGit } from '../../workspace/task-commands-private-git';
import { commandRefusal } from '../start/rights';
import { noActivity } from '../state/record';
import type { Attempt } from './worker-host';

const DECLINED = 'The command was declined. Carry on without it, and say so in your report.';

type Basics = Pick<Stage, 'runner' | 'sandboxed' | 'pause'>;

function runIn({ task }: Attempt, place: Workplace): Stage['run'] {
  // The task's own clock limits it.
  return (command, options) => task.parts.shell.run(command, { ...options, place, timeoutSeconds: Infinity });
}

async function inWorktree(attempt: Attempt, basics: Basics, signal: AbortSignal): Promise<Stage> {
  const { task, workspace, commands, registry, rights } = attempt;
  const { repository } = task.parts;
  const { sandboxed } = basics;
  const call = { approvals: rights.approvals, signal };
  const worktree = await task.clock.excluding(() => abortable(workspace.worktree(), signal));
  let settingUp: Promise<void> | undefined;
  const setUp = (): Promise<void> => (settingUp ??= task.clock.excluding(() => commands.setUp(call)));
  // Its writes cannot be held back, so set-up has to be over before it starts.
  if (task.record.scope.length > 0 && rights.tools.includes('exec')) await setUp();

  let gitChanges = sandboxed ? undefined : await watchSharedGit(repository);
  let running = false;
  // Deputy's own work points the worktree back at the user's repository.
  const interlude: Stage['interlude'] = (work) =>
    work().finally(() => running && !sandboxed && pointAtPrivateGit(worktree));
  await workspace.beforeCommand();
  return {
    ...basics,
    root: worktree.root,
    folder: worktree.folder,
    tempDir: worktree.tempDir,
    apart: false,
    interlude,
    async run(command, options) {
      const run = (): ReturnType<Stage['run']> => {
        running = true;
        return runIn(attempt, worktree)(command, options).finally(() => (running = false));
      };
      return sandboxed ? run() : withPrivateGit(repository, worktree, run);
    },
    async approveCommand(command) {
      const refusal = commandRefusal(rights, registry, command);
      if (refusal) return refusal;
      if (!(await task.permissions.approve('command', command, rights.approvals, signal))) return DECLINED;
      await interlude(setUp);
      return undefined;
    },
    sweep: () =>
      interlude(async () => {
        const aftermath = { ...(await workspace.afterCommand()), gitChanges: (await gitChanges?.()) ?? [] };
        if (aftermath.gitChanges.length > 0) gitChanges = await watchSharedGit(repository);
        await workspace.beforeCommand();
        return commands.reported(aftermath);
      }),
  };
}

/** An agent runs the hooks and servers that its folder's settings name, so it never starts among somebody else's files. */
async function apartIn(scratch: string, attempt: Attempt, basics: Basics): Promise<Stage> {
  const [folder, tempDir] = [join(scratch, 'empty'), join(scratch, 'tmp')];
  await Promise.all([mkdir(folder), mkdir(tempDir)]);
  return {
    ...basics,
    root: folder,
    folder,
    tempDir,
    apart: true,
    run: runIn(attempt, { root: folder, folder, tempDir, cacheDir: tempDir }),
    approveCommand: async () => DECLINED,
    sweep: async () => ({ setAside: [], gitChanges: [], notes: [] }),
    interlude: (work) => work(),
  };
}

/** With no sandbox, nothing holds a runner to the task's limits. So the tighter they are, the surer it is to ask. */
function mayStartUnconfined(
  { task, rights }: Attempt,
  runner: Runner,
  signal: AbortSignal,
): Promise<boolean> {
  const limit = rights.approvals === 'run' ? 'run' : 'ask';
  return task.permissions.approve('command', commandLineOf(runner), limit, signal);
}

async function workWithRunner(
  id: string,
  attempt: Attempt,
  assignment: Assignment,
  host: ChildHost,
): Promise<ChildOutcome> {
  const { parts, clock, record } = attempt.task;
  const { signal } = host;
  const unstarted = (ending: ChildEnding): ChildOutcome => ({
    ...(signal.aborted ? { kind: 'aborted' } : ending),
    activity: noActivity(),
  });
  let scratch: string | undefined;
  try {
    const [runner, sandboxed] = await Promise.all([parts.runners.require(id), parts.shell.confines()]);
    if (!sandboxed && !(await mayStartUnconfined(attempt, runner, signal))) {
      const message = `${runner.name} was not allowed to run without a sandbox. Set one up, or choose a model.`;
      return unstarted({ kind: 'failed', cause: 'refused', message });
    }
    const basics = { runner, sandboxed, pause: () => clock.pause() };
    if (record.snapshot.foreign) scratch = await mkdtemp(join(await realpath(tmpdir()), 'deputy-'));
    const stage = await (scratch ? apartIn(scratch, attempt, basics) : inWorktree(attempt, basics, signal));
    return await driveRunner(assignment, host, stage);
  } catch (error) {
    const cause = codeOf(error) === 'no-model' ? 'no-model' : 'workspace';
    return unstarted({ kind: 'failed', cause, message: messageOf(error) });
  } finally {
    if (scratch) await rm(scratch, { recursive: true, force: true }).catch(() => undefined);
  }
}

/** The runner with this id, for one attempt. */
export function runnerWorker(id: string, attempt: Attempt): Worker {
  return { work: (assignment, host) => workWithRunner(id, attempt, assignment, host) };
}
