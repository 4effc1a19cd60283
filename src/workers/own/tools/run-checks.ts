import * as z from 'zod';
import { LIMITS } from '../../../contract/limits';
import { cutMiddle } from '../../cut';
import { endingOf, warningsOf } from './run-command';
import { defineTool } from './tool';

const OUTPUT_CHARACTERS = LIMITS.toolResultCharacters / 2;

export const runChecks = defineTool({
  name: 'run_checks',
  toolClass: 'exec',
  description:
    "Runs all of the project's checks on your files as they are now, which can take minutes. It shows the output of those that fail.",
  input: z.object({}),
  action: () => 'Running the checks',
  async run(_, { host, did }) {
    const outcome = (await host.runChecks?.()) ?? { declined: 'The user has set no checks.' };
    if ('declined' in outcome) return { ok: false, declined: true, text: outcome.declined };
    const { ran, skipped } = outcome;
    did.ran.push(...ran.map(({ command, exitCode }) => ({ command, exitCode })));

    const failures = ran.filter(({ exitCode }) => exitCode !== 0).length;
    const results = ran.map((check) => {
      if (check.exitCode === 0) return `Passed: ${check.command}`;
      const room = Math.floor(OUTPUT_CHARACTERS / failures);
      const output = cutMiddle(check.output.trimEnd(), room, 'Run a narrower command to see them.');
      return `Failed: ${check.command}\n${endingOf(check)}\n${output}`;
    });
    const unneeded = skipped.map((command) => `Skipped, since none of its files changed: ${command}`);
    const warnings = new Set(ran.flatMap(warningsOf));
    return { ok: failures === 0, text: [...warnings, ...results, ...unneeded].join('\n') };
  },
});
