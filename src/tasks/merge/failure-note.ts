import { DeputyError } from '../../contract/errors';
import { frameUntrusted } from '../../workers/framing';
import type { CheckRun } from './checks';

const OUTPUT_CHARACTERS = 12_000;

/** The follow-up that sends failed checks back to a child. */
export function failurePrompt(checks: CheckRun['checks'], culprits: string[]): string {
  const failed = checks.filter(({ exitCode }) => exitCode !== 0 && exitCode !== undefined);
  if (failed.length === 0) {
    throw new DeputyError(
      'invalid-request',
      'No check has failed for this result, so there is nothing to send back.',
    );
  }
  const company = culprits.length > 1 ? ' together with the changes of other tasks' : '';
  const outputs = failed.map(({ command, output }) =>
    frameUntrusted(`Output of ${command}`, output.slice(-OUTPUT_CHARACTERS)),
  );
  const opening = `The checks failed on your change${company}. Mend the cause within your scope, and do not weaken the checks.`;
  return [opening, ...outputs.slice(0, 10)].join('\n\n');
}
