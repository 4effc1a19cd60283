import * as z from 'zod';
import { LIMITS } from '../../../contract/limits';
import type { CommandOutcome } from '../../../workspace/task-commands';
import { cutMiddle } from '../../cut';
import { defineTool } from './tool';

const PATHS_NAMED = 20;
const OUTPUT_CHARACTERS = LIMITS.toolResultCharacters / 2;

export const runCommand = defineTool({
  name: 'run_command',
  toolClass: 'exec',
  description: `Runs a shell command in the workspace folder, with no input. It is ended after timeoutSeconds (${LIMITS.commandSeconds} unless given), and leaves no process running. The user may have to approve it.`,
  input: z.object({
    command: z.string().trim().min(1).max(100_000),
    timeoutSeconds: z.number().positive().optional(),
  }),
  action: ({ command }) => `Running ${command}`,
  async run({ command, timeoutSeconds }, { host, did }) {
    const outcome = await host.runCommand(
      command,
      timeoutSeconds && Math.min(timeoutSeconds, LIMITS.commandMaxSeconds),
    );
    if ('declined' in outcome) return { ok: false, declined: true, text: outcome.declined };
    did.ran.push({ command, exitCode: outcome.exitCode });

    const output = cutMiddle(
      outcome.output.trimEnd(),
      OUTPUT_CHARACTERS,
      'Run a narrower command to see them.',
    );
    const lines = [endingOf(outcome), ...warningsOf(outcome), output];
    return { ok: outcome.exitCode === 0, text: lines.filter(Boolean).join('\n') };
  },
});

export function endingOf({ ended, exitCode }: CommandOutcome): string {
  if (ended === 'timeout') return 'It did not finish. Run less, or raise timeoutSeconds.';
  if (ended === 'output-limit') return 'It did not finish. Make it print less.';
  return exitCode === null ? 'It was ended before it finished.' : `Exit code ${exitCode}.`;
}

export function warningsOf({
  denial,
  setAside,
  gitChanges,
  notes,
}: Pick<CommandOutcome, 'denial' | 'setAside' | 'gitChanges' | 'notes'>): string[] {
  const warnings = [...notes];
  if (denial) warnings.unshift(denial);
  if (setAside.length > 0) {
    const more = setAside.length > PATHS_NAMED ? ` and ${setAside.length - PATHS_NAMED} more` : '';
    const paths = setAside.slice(0, PATHS_NAMED).join(', ') + more;
    warnings.push(
      `It changed files outside your scope, and those changes were set aside: ${paths}. Use request_scope if the task needs them.`,
    );
  }
  if (gitChanges.length > 0) {
    warnings.push(
      `It changed the user's repository, and the user was told: ${gitChanges.join('; ')}. Do not do that again.`,
    );
  }
  return warnings;
}
