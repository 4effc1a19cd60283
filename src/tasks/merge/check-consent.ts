import { DeputyError } from '../../contract/errors';
import type { Settings } from '../../contract/settings';
import { setupInputsAmong } from '../../workspace/provision/inputs';
import { describeSteps } from '../parts/approvals';
import type { Uses } from '../parts/parts';
import type { Selection } from './selection';

/** Throws unless the user has agreed to every command that verifying would run. */
export async function requireConsent(
  parts: Uses<'approvals' | 'place'>,
  { tasks, candidate }: Selection,
  { verify, worktree, fromWorkspace, sandbox }: Settings,
  { interactive, unsandboxed }: { interactive?: boolean; unsandboxed?: boolean },
  signal: AbortSignal,
): Promise<void> {
  if (candidate.kind !== 'ready' || verify.commands.length === 0) return;
  const { approvals, place } = parts;
  const ids = tasks.map((task) => task.id);
  const refuse = (what: string): never => {
    const wayOut = interactive ? 'was declined' : "needs your approval. Choose Verify in Deputy's panel";
    throw new DeputyError('not-verified', `${what} ${wayOut}.`, { tasks: ids });
  };
  if (unsandboxed && sandbox === 'required') {
    throw new DeputyError(
      'invalid-request',
      'deputy.sandbox is "required", so nothing runs outside the sandbox.',
    );
  }
  const steps = { checks: verify.commands, setup: worktree.setup };
  for (const kind of ['checks', 'setup'] as const) {
    if (!fromWorkspace[kind] || approvals.hasApprovedSteps(kind, steps[kind])) continue;
    if (interactive && (await approvals.approveSteps(kind, steps[kind], ids, signal))) continue;
    refuse(`Running the workspace settings' ${kind === 'setup' ? 'set-up' : kind}`);
  }
  const inputs = setupInputsAmong(candidate.files, worktree.setup, place.prefix);
  if (
    inputs.length > 0 &&
    !(interactive && (await approvals.confirmSetupInputs(worktree.setup, inputs, ids, signal)))
  ) {
    refuse(`The result changes ${inputs.join(', ')}, and running set-up on that, with the network,`);
  }
  if (unsandboxed) {
    const subject = describeSteps(verify.commands);
    await approvals.log(
      { kind: 'unsandboxed', tasks: ids, title: 'Run the checks', subject },
      'allow',
      'user',
    );
  }
}
