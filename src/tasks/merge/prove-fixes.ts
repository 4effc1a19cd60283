import type { FixProof } from '../../contract/reproduction';
import { inconclusive, runReproduction } from '../../verify/reproduction';
import { Trials } from '../../verify/trials';
import type { Verification } from '../../verify/verdict';
import type { CheckProgress } from '../../verify/verifier';
import type { Selection } from './selection';
import { verifierParts } from './spare-runs';
import type { TrialNeeds } from './spare-runs';

/**
 * Runs the reproductions that these tasks were handed, as they were handed over, without and with the results.
 * They are small, and part of the verdict itself, so that Verify and Merge does not pass them by.
 */
export async function proveFixes(
  parts: TrialNeeds,
  { tasks, snapshot, candidate }: Selection,
  { result }: Verification,
  { signal, onProgress }: { signal: AbortSignal; onProgress: (progress: CheckProgress) => void },
): Promise<Pick<Verification, 'reproductions'>> {
  const handed = tasks.flatMap(({ request }) => request.reproductions ?? []);
  if (handed.length === 0 || candidate.kind !== 'ready' || result === 'setup-failed') return {};
  const { repository, presence } = parts;
  const { verify, worktree } = parts.settings();
  const announce = (phase: string): void => onProgress({ kind: 'phase', phase });
  const trials = new Trials(verifierParts(parts), {
    owner: presence.newLease('verify'),
    head: snapshot.head,
    setup: worktree.setup,
    signal,
    onWait: () => announce('Waiting for other commands to finish'),
  });
  // The user agrees to set-up together with the checks.
  const unagreed =
    verify.commands.length === 0 &&
    worktree.setup.length > 0 &&
    inconclusive('It needs set-up, which runs only when checks are set.');
  const reproductions: FixProof[] = [];
  try {
    for (const { finding, ...reproduction } of handed) {
      announce("Running the finding's reproduction");
      const before = unagreed || (await runReproduction(repository, trials, snapshot.tree, reproduction));
      const after = unagreed || (await runReproduction(repository, trials, candidate.tree, reproduction));
      reproductions.push({ finding, command: reproduction.command, before, after });
    }
    return { reproductions };
  } finally {
    await trials.release();
  }
}
