// Measures what docs/performance.md reports, and prints its tables.
import { mkdir, mkdtemp, readFile, realpath, stat, statfs, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { Argument, program } from 'commander';
import { execa } from 'execa';
import { hostOptions } from '../esbuild.mjs';
import { CHILDREN, tables } from '../test/bench/tables.mjs';
import { chooseEditor } from '../test/host/launch-editor.mjs';
import { runFiles } from '../test/host/run-files.mjs';
import { stageCommand, stageDeputy, temporaryFolder } from './stage.mjs';
import { writeVsix } from './vsix.mjs';

const TMPFS = 0x01021994;
const IN_LARGE_REPOSITORY = [...Object.keys(CHILDREN), 'round', 'stream', 'merge'];
/** Each takes minutes, so it runs only when named. */
const ON_REQUEST = ['merge'];

/** The other rows. */
const PARTS = {
  setup: inNpmProject,
  history: async () =>
    inOwnProcess('history', await stageCommand(join(root, 'command'), { production: true })),
  vsix: async () => record({ vsix: (await stat(await writeVsix(join(root, 'deputy.vsix')))).size / 2 ** 20 }),
};

const ROWS = [...IN_LARGE_REPOSITORY, ...Object.keys(PARTS)];
program
  .name('npm run bench --')
  .addArgument(new Argument('[rows...]', `all but ${ON_REQUEST.join(' and ')} unless named`).choices(ROWS))
  .option('--in <folder>', 'a folder on the disk to measure, with 6 GB free', '/dev/shm')
  .option('--disk', 'the ordinary disk: the same as --in /var/tmp')
  .option('--files <number>', "the repository's size", Number, 50_000)
  .option('--rounds <number>', 'how often each row is measured', Number, 3)
  .option('--settle <seconds>', 'the longest wait for idle cores before a row', Number, 15)
  .parse();
const { files, rounds, settle, ...options } = program.opts();
const named = program.args.length > 0 ? program.args : ROWS.filter((row) => !ON_REQUEST.includes(row));
const place = options.disk ? '/var/tmp' : options.in;
const rows = named.filter((row) => row !== 'setup' || !place.startsWith('/dev/'));
if (rows.length < named.length)
  console.error('Leaving out setup: the sandbox hides /dev. Name another RAM disk with --in.');
if (!(files >= 2_000 && rounds >= 1 && settle >= 0))
  program.error('Give at least 2,000 files and one round.');
const { type } = await statfs(place).catch(() =>
  program.error(`${place} does not exist. Name a folder with --in.`),
);

const root = await temporaryFolder();
const scratch = await realpath(await mkdtemp(join(place, 'deputy-bench-')));
const job = { rows, files, rounds, settle, scratch, figures: join(root, 'figures.jsonl') };
const bundle = join(root, 'engine.cjs');
const record = (figures) => writeFile(job.figures, `${JSON.stringify(figures)}\n`, { flag: 'a' });
// Node's own rm would take far longer.
const remove = (...folders) => execa('rm', ['-rf', ...folders]);

async function inOwnProcess(...args) {
  const env = { DEPUTY_BENCH: JSON.stringify(job), DEPUTY_TEST_SCRATCH: scratch };
  await execa('node', [bundle, ...args], { env, stdio: 'inherit' });
}

/** Records the time of so many worktrees, made one after another and each set up. */
async function baseline(name, { workspace, folder, worktrees, setUp }) {
  await execa('sync');
  const start = performance.now();
  for (let n = 0; n < worktrees; n++) {
    const cwd = join(folder, `plain-${n}`);
    await execa('git', ['worktree', 'add', '-q', '--detach', cwd], { cwd: workspace });
    await setUp?.(cwd);
  }
  await record({ [name]: performance.now() - start });
}

/** Each round has a new editor, a folder and no past tasks. `measure` gets the folder, and a way to run a suite. */
async function inRounds(name, measure) {
  const [editor, deputy] = await Promise.all([
    chooseEditor(),
    stageDeputy(join(root, name), { production: true }),
  ]);
  // The benchmark activates Deputy itself, in order to watch.
  const manifest = JSON.parse(await readFile(join(deputy, 'package.json'), 'utf8'));
  await writeFile(join(deputy, 'package.json'), JSON.stringify({ ...manifest, activationEvents: [] }));
  for (let round = 0; round < rounds; round++) {
    console.error(`Measuring ${name}, round ${round + 1} of ${rounds}`);
    const folder = join(scratch, `${name}-${round}`);
    await mkdir(folder);
    process.env.DEPUTY_BENCH = JSON.stringify({ ...job, round, scratch: folder });
    await measure(folder, async (suite, workspace) => {
      await execa('sync');
      const outcomes = await runFiles(suite, {
        editor,
        deputy,
        workspace,
        root: join(root, `${name}-${round}`),
      });
      const errors = outcomes.flatMap((test) => test.errors.map((error) => `${test.name}: ${error}`));
      if (errors.length > 0) throw new Error(errors.join('\n'));
    });
    await remove(folder);
  }
}

async function inLargeRepository() {
  const workspace = join(scratch, 'project');
  await inOwnProcess('generate', workspace);
  await inRounds('children', async (folder, runSuite) => {
    await runSuite(['bench/activation.ts', 'bench/children.ts', 'bench/host.ts'], workspace);
    if (rows.some((row) => row in CHILDREN)) await baseline('baseline', { workspace, folder, worktrees: 8 });
    await remove(...['worktrees', 'deputy', 'refs/deputy'].map((name) => join(workspace, '.git', name)));
  });
}

async function inNpmProject() {
  // The editor gets a home of its own, and npm must have the same settings there as in the baseline.
  process.env.npm_config_userconfig = (await execa('npm', ['config', 'get', 'userconfig'])).stdout;
  await inRounds('setup', async (folder, runSuite) => {
    const workspace = join(folder, 'project');
    await inOwnProcess('generate-npm', workspace);
    await runSuite(['bench/activation.ts', 'bench/setup.ts'], workspace);
    await remove(join(folder, 'pool'));
    const setUp = (cwd) => execa('npm', ['ci'], { cwd });
    await baseline('plain setup', { workspace, folder, worktrees: 4, setUp });
  });
}

try {
  process.env.GIT_CONFIG_GLOBAL = join(root, 'gitconfig');
  await writeFile(join(root, 'gitconfig'), '[user]\nname = Bench\nemail = bench@example.invalid\n');
  await writeFile(job.figures, '');
  await esbuild.build({ ...hostOptions, entryPoints: ['test/bench/engine.ts'], outfile: bundle });
  if (rows.some((row) => IN_LARGE_REPOSITORY.includes(row))) await inLargeRepository();
  for (const row of rows.filter((each) => each in PARTS)) await PARTS[row]();
} finally {
  const machine = [
    `${availableParallelism()} cores of ${cpus()[0].model}`,
    `${Math.round(totalmem() / 2 ** 30)} GB`,
    `Node.js ${process.versions.node}`,
    (await execa('git', ['--version'])).stdout,
    `${files} files in ${place} (${type === TMPFS ? 'a RAM disk' : 'not tmpfs'})`,
    `${rounds} rounds in ${Math.round(process.uptime())} s`,
  ];
  const lines = (await readFile(job.figures, 'utf8')).split('\n').filter(Boolean);
  console.log(`\n${machine.join(', ')}\n\n${tables(lines.map((line) => JSON.parse(line)))}`);
  await remove(root, scratch);
}
