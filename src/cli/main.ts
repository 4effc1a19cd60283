#!/usr/bin/env node
// Each command's code is loaded when it runs, so that a short one does not pay for the others.
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { EXIT, printAnswer, printRefusal } from './answer';
import type { Answer, GlobalOptions } from './answer';

const program = new Command('deputy')
  .description(
    'Delegates reviews, investigations and changes to agents. Nothing merges until it is verified.',
  )
  .version(version)
  .option('--json', 'print one JSON value, as the API returns it')
  .option('-C, --folder <path>', "the workspace folder (default: the repository's root)")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see how it is used.')
  .exitOverride()
  .addHelpText('after', '\nExample:\n  deputy run "Round discounts down" --scope src/discount.js')
  .addHelpText('afterAll', '\nThe exit status is 0, or 1 for a bad outcome, or 2 for a refusal.');

function command(usage: string, description: string, example: string): Command {
  return program
    .command(usage)
    .description(description)
    .addHelpText('after', `\nExample:\n  deputy ${example}`);
}

/** Gives a command its arguments, then its own and the global options as one object. */
function running<Args extends unknown[]>(
  load: () => Promise<(...args: Args) => Promise<Answer>>,
): (this: Command) => Promise<void> {
  return async function () {
    const options = this.optsWithGlobals();
    printAnswer(await (await load())(...([...this.processedArgs, options] as Args)), options);
  };
}

const tasks = (): Promise<typeof import('./commands/tasks')> => import('./commands/tasks');
const results = (): Promise<typeof import('./commands/results')> => import('./commands/results');
const reviews = (): Promise<typeof import('./commands/review')> => import('./commands/review');
const modelOption = (): Option =>
  new Option('--model <name>', 'a connected model, or PROVIDER/NAME with the key in its usual variable');
const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

program.commandsGroup('Start work:');
command(
  'run <prompt>',
  'Delegate a task, and wait for it',
  'run "Round discounts down" --scope src/discount.js',
)
  .option('--scope <pattern>', 'what it may change; repeat it for more (default: read-only)', repeated)
  .option('--propose-scope', 'let it read first, and then ask you for its scope')
  .option('--agent <id>', 'the agent (default: the one that suits the prompt)')
  .addOption(modelOption())
  .addOption(new Option('--runner <id>', 'an outside agent, such as claude or codex').conflicts('model'))
  .option('--attempts <number>', 'make 2 to 5 attempts, and rank them')
  .action(running(async () => (await tasks()).run));
command(
  'review [paths...]',
  'Review your uncommitted changes, or what you name',
  'review --branch --fail-on error',
)
  .addOption(new Option('--staged', 'review what is staged').conflicts(['branch', 'ref']))
  .addOption(new Option('--branch', 'review this branch against its base').conflicts('ref'))
  .option('--ref <ref>', 'review a branch, commit or range without checking it out')
  .option('--base <ref>', 'what a branch is compared with')
  .option('--focus <text>', 'what to look for')
  .option('--challenge', 'have a second agent try to reproduce or refute each error and warning')
  .option('--fresh', 'also read the files that have not changed since an earlier review')
  .addOption(
    new Option('--format <format>', 'how to print it')
      .choices(['text', 'markdown', 'sarif'])
      .conflicts('json'),
  )
  .addOption(
    new Option('--fail-on <severity>', 'exit with 1 on such a finding, or a worse one').choices([
      'error',
      'warning',
      'info',
    ]),
  )
  .addOption(modelOption())
  .action(running(async () => (await reviews()).review));
command(
  'fix <id> [findings...]',
  "Delegate a fix of a review's or a task's findings",
  'fix review-1a2b… 5f0c9e21d7aa',
)
  .addOption(modelOption())
  .action(running(async () => (await reviews()).fix));
command(
  'dismiss <id> <findings...>',
  'Dismiss findings until their code changes',
  'dismiss review-1a2b… 5f0c9e21d7aa',
)
  .option('--undo', 'let them stand again')
  .action(running(async () => (await reviews()).dismiss));
command(
  'investigate <question>',
  'Answer a question about the code, with evidence',
  'investigate "Why is the total wrong?"',
)
  .addOption(modelOption())
  .action(running(async () => (await tasks()).investigate));
command(
  'plan <objective>',
  'Split an objective into parallel tasks',
  'plan "Add a test for each module" --start',
)
  .option('--start', 'run the plan without asking')
  .addOption(modelOption())
  .action(running(async () => (await import('./commands/plan')).plan));

program.commandsGroup('Follow it:');
command('list', 'List the open and the latest tasks', 'list --all')
  .option('--all', 'list every task, as --json does')
  .action(running(async () => (await import('./commands/list')).list));
command(
  'show <id>',
  "Show a task's report, findings and next step, or a whole review or plan",
  'show jade-ibis',
).action(running(async () => (await results()).show));
command('diff <id>', "Print a task's change as a patch", 'diff jade-ibis').action(
  running(async () => (await results()).diff),
);
command('watch [ids...]', 'Follow tasks that run elsewhere, and answer their questions', 'watch').action(
  running(async () => (await tasks()).watch),
);
command('follow-up <id> <prompt>', "Continue a task's conversation", 'follow-up jade-ibis "Add a test too"')
  .option('--scope <pattern>', 'what else it may change (default: it asks, if you want a change)', repeated)
  .addOption(modelOption())
  .action(running(async () => (await tasks()).followUp));
command('resume <id>', 'Carry on with a task that was stopped, or with a plan', 'resume jade-ibis')
  .addOption(modelOption())
  .action(running(async () => (await tasks()).resume));
command('stop <id>', 'Stop a task, and keep its edits', 'stop jade-ibis').action(
  running(async () => (await tasks()).stop),
);

program.commandsGroup('Take its result:');
command('verify <ids...>', 'Run your checks on what these tasks would land together', 'verify jade-ibis')
  .option('--no-tests', 'do not go on to run its tests and its code apart')
  .action(running(async () => (await results()).verify));
command(
  'rank <ids...>',
  'Rank attempts at one task, by running your checks',
  'rank jade-ibis calm-wren',
).action(running(async () => (await import('./commands/rivals')).rank));
command('merge <ids...>', 'Write verified results into your files', 'merge jade-ibis --commit')
  .option('--commit', 'also commit each')
  .option('--confirm-branch', 'merge although you have changed branch since')
  .option('--override <reason>', 'merge past failed, absent or stale checks, on the record')
  .action(running(async () => (await results()).merge));
command('undo', 'Undo the last merge', 'undo').action(running(async () => (await results()).undo));
command('discard <id>', 'Discard a result, and free its scope', 'discard jade-ibis').action(
  running(async () => (await results()).discard),
);
command('restore <id>', 'Bring back a discarded result', 'restore jade-ibis').action(
  running(async () => (await results()).restore),
);

program.commandsGroup('Set up:');
command('doctor', 'Say what is missing', 'doctor --model ollama/qwen3')
  .addOption(modelOption())
  .action(running(async () => (await import('./commands/doctor')).doctor));
command('mcp', 'Serve Deputy to another agent, over standard input and output', 'mcp --folder ~/shop')
  .addOption(modelOption())
  .action(async function () {
    await (await import('./commands/mcp')).mcp(this.optsWithGlobals());
  });

// A reader such as `head` may leave early, and the work must still be wound up.
process.stdout.on('error', () => undefined);
process.stderr.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  const options: GlobalOptions = { json: process.argv.includes('--json') };
  if (!(error instanceof CommanderError)) printRefusal(error, options);
  else if (error.exitCode !== 0 && options.json) printRefusal(error, options, 'invalid-request');
  else process.exitCode = error.exitCode === 0 ? EXIT.good : EXIT.refused;
}
