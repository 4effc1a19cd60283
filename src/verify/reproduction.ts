import { posix } from 'node:path';
import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import type { Reproduction, ReproductionRun } from '../contract/reproduction';
import type { CommitId, TreeId } from '../git/core/ids';
import { toRepoPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import { storeRaw } from '../git/landing/blobs';
import { listPaths } from './gaps';
import type { Trial, Trials } from './trials';
import { withEntries } from './with-entries';

/** What sh and cmd give for a program that is missing or cannot be run. */
const NOT_STARTED = [126, 127, 9009];
const NO_SUCH_COMMAND =
  /is not recognized as an internal or external|Missing script:|python[\d.]*: No module named/;
/** An interpreter that cannot load a file exits like any failure. Node names the importer on a later line. */
const NOT_LOADED =
  /(Cannot find (module|package)|can't open file|cannot open|Could not find|file or directory not found).*(\r?\nRequire stack:\r?\n.*)?/g;

export const inconclusive = (reason: string, output = ''): ReproductionRun => ({
  result: 'inconclusive',
  reason,
  output,
});

/** The command and all that it brings along, as a person or a child is shown it. */
export function spellReproduction({ command, files }: Reproduction): string {
  const listings = files.map(({ path, content }) => `With the new file ${path}:\n${content.trimEnd()}`);
  return [command, ...listings].join('\n\n');
}

async function withFiles(
  repository: Repository,
  code: TreeId | CommitId,
  files: Reproduction['files'],
): Promise<TreeId> {
  const paths = files.map(({ path }) => toRepoPath(repository.prefix, path));
  const ids = await storeRaw(
    repository,
    files.map(({ content }) => Buffer.from(content)),
  );
  return withEntries(
    repository,
    code,
    paths.map((path, index) => [path, { mode: '100755', id: ids[index] ?? '' }]),
  );
}

function neverStarted({ command, files }: Reproduction, exitCode: number, output: string): boolean {
  const named = [...command.split(/[\s;&|<>()="']+/), ...files.map(({ path }) => path)];
  const own = named.map((word) => posix.basename(word)).filter((name) => /\w\.\w/.test(name));
  const unloaded = output.match(NOT_LOADED) ?? [];
  return (
    NOT_STARTED.includes(exitCode) ||
    NO_SUCH_COMMAND.test(output) ||
    unloaded.some((line) => own.some((name) => line.includes(name)))
  );
}

function judge(repository: Repository, reproduction: Reproduction, trial: Trial): ReproductionRun {
  const { checks, setupFailure, rewrite } = trial;
  const [run = setupFailure] = checks;
  const whole = run?.output ?? '';
  const half = LIMITS.reproductionOutputCharacters / 2;
  const output = whole.length > 2 * half ? `${whole.slice(0, half)}\n…\n${whole.slice(-half)}` : whole;
  if (!run || setupFailure) return inconclusive('Set-up failed.', output);
  if (rewrite) return inconclusive(`It changed ${listPaths(repository, rewrite.files)}.`, output);
  if (run.exitCode === 0) return { result: 'passed', output };
  if (run.exitCode === null)
    return inconclusive(run.ended === 'timeout' ? 'It timed out.' : 'It did not finish.', output);
  if (run.denial) return inconclusive(run.denial, output);
  if (neverStarted(reproduction, run.exitCode, whole)) return inconclusive('It could not start.', output);
  return { result: 'failed', output };
}

/** Runs it on `code` and its own files, which win over any of the same name. A failure counts only if it repeats. */
export async function runReproduction(
  repository: Repository,
  trials: Trials,
  code: TreeId | CommitId,
  reproduction: Reproduction,
): Promise<ReproductionRun> {
  const { files, command, timeoutSeconds = LIMITS.commandSeconds } = reproduction;
  const steps = [{ command, timeoutSeconds: Math.min(timeoutSeconds, LIMITS.checkSeconds) }];
  try {
    const tree = await withFiles(repository, code, files);
    const first = judge(repository, reproduction, await trials.first(tree, steps));
    if (first.result !== 'failed') return first;
    const second = judge(repository, reproduction, await trials.again(tree, steps));
    return second.result === 'passed'
      ? inconclusive('It failed once, and then passed.', first.output)
      : second;
  } catch (error) {
    if (error instanceof DeputyError) return inconclusive(error.message);
    throw error;
  }
}
