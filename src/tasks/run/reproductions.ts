import { join } from 'node:path';
import { messageOf } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import type { Reproduction, ReproductionRun } from '../../contract/reproduction';
import type { CheckedFinding } from '../../contract/task';
import { entriesBetween } from '../../git/core/changes';
import type { CommitId } from '../../git/core/ids';
import { canHoldPath, caseTwins, parentsOf, toRepoPath } from '../../git/core/paths';
import { statIfPresent } from '../../git/pool/worktree-disk';
import { inconclusive, runReproduction, spellReproduction } from '../../verify/reproduction';
import { Trials } from '../../verify/trials';
import { setupInputsAmong } from '../../workspace/provision/inputs';
import { commandRefusal } from '../start/rights';
import type { Ending } from '../state/record';
import type { Attempt } from './worker-host';

/** Set-up fills these after the checkout, so a file there would stand in for an installed one. */
const INSTALLED = /(^|\/)(node_modules|\.?venv|site-packages)\//i;

/** Runs the reproductions of one report, on the files that the child read, with the child's rights. */
class Reproducer {
  private readonly trials: Trials;
  private readonly commit: CommitId;
  private maySetUp?: Promise<boolean>;
  private tried = 0;

  constructor(private readonly attempt: Attempt) {
    const { parts, record, signal } = attempt.task;
    this.commit = record.base ?? record.snapshot.commit;
    this.trials = new Trials(
      { ...parts, pool: parts.worktrees.pool('verify') },
      {
        owner: parts.presence.newLease('verify'),
        head: record.snapshot.head,
        setup: parts.settings().worktree.setup,
        foreign: record.snapshot.foreign !== undefined,
        signal,
        onWait: () => this.show('Waiting for other commands to finish'),
      },
    );
  }

  /** Never throws: a finding outlasts whatever befalls its reproduction. */
  async run(reproduction: Reproduction): Promise<ReproductionRun> {
    const { parts, signal } = this.attempt.task;
    try {
      signal.throwIfAborted();
      const why = (await this.flawOf(reproduction)) ?? (await this.refusalOf(reproduction));
      if (why) return inconclusive(why);
      this.show(`Reproducing a finding: ${reproduction.command}`);
      return await runReproduction(parts.repository, this.trials, this.commit, reproduction);
    } catch (error) {
      return inconclusive(signal.aborted ? 'Its task was stopped.' : messageOf(error));
    }
  }

  release(): Promise<void> {
    return this.trials.release();
  }

  private show(action: string): void {
    const { parts, id } = this.attempt.task;
    parts.conversations.update(id, { action });
  }

  private async flawOf(reproduction: Reproduction): Promise<string | undefined> {
    const { repository, settings } = this.attempt.task.parts;
    const { reproductions, reproductionFiles, reproductionCharacters } = LIMITS;
    const { files, command } = reproduction;
    if (!command.trim()) return 'It has no command.';
    if (files.length > reproductionFiles || spellReproduction(reproduction).length > reproductionCharacters)
      return `It has more than ${reproductionFiles} files or ${reproductionCharacters} characters.`;
    const paths = files.map(({ path }) => toRepoPath(repository.prefix, path));
    if (caseTwins([...paths, ...new Set(paths.flatMap(parentsOf))]).length > 0)
      return 'It names a path twice.';
    const [input] = setupInputsAmong(paths, settings().worktree.setup, repository.prefix);
    if (input) return `Set-up would read ${input}, and set-up has the network.`;
    const tree = repository.tree(this.commit);
    for (const path of paths) {
      if (!canHoldPath(path)) return `${JSON.stringify(path)} cannot be a file's name.`;
      const above = await Promise.all(parentsOf(path).map((folder) => tree.entry(folder)));
      // An ignored file of the user's may have been copied into the worktree.
      const exists = (await tree.entry(path)) ?? (await statIfPresent(join(repository.root, path)));
      if (exists || INSTALLED.test(path) || above.some((entry) => entry && entry.kind !== 'folder'))
        return `It would replace ${path}, and may only add files.`;
    }
    return ++this.tried > reproductions ? `Only ${reproductions} of one report are run.` : undefined;
  }

  private async refusalOf(reproduction: Reproduction): Promise<string | undefined> {
    const { task, rights, registry } = this.attempt;
    // Leave to run a command is no leave to run it on files that the user has not seen.
    const subject = spellReproduction(reproduction);
    if (task.record.scope.length > 0) return 'Only those of a read-only task are run.';
    if (!rights.tools.includes('exec') || rights.removedTools.includes('run_command'))
      return 'Its agent may not run commands.';
    if (commandRefusal(rights, registry, subject)) return 'Its agent may not run this command.';
    if (!(await task.permissions.approve('command', subject, rights.approvals, task.signal)))
      return 'Running it was declined.';
    return (await (this.maySetUp ??= this.approveSetup())) ? undefined : 'Set-up was declined.';
  }

  private async approveSetup(): Promise<boolean> {
    const { parts, record, permissions, signal } = this.attempt.task;
    const { repository } = parts;
    const { setup } = parts.settings().worktree;
    if (setup.length === 0) return true;
    const { foreign, commit } = record.snapshot;
    const changed = (await entriesBetween(repository, foreign?.own ?? commit, this.commit)).map(
      ({ path }) => path,
    );
    return permissions.approveSetup(setupInputsAmong(changed, setup, repository.prefix), signal);
  }
}

/** Adds to each finding what its reproduction did when Deputy ran it. */
export async function withReproductions(attempt: Attempt, ending: Ending): Promise<Ending> {
  const { report } = ending;
  if (!report?.findings.some(({ reproduction }) => reproduction)) return ending;
  const reproducer = new Reproducer(attempt);
  const findings: CheckedFinding[] = [];
  for (const finding of report.findings) {
    const { reproduction, evidence, refutes } = finding;
    const isDue = reproduction && evidence !== 'unsupported' && !refutes;
    findings.push({ ...finding, ...(isDue && { run: await reproducer.run(reproduction) }) });
  }
  attempt.task.parts.chores.add(reproducer.release());
  return { ...ending, report: { ...report, findings } };
}
