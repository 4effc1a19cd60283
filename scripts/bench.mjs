// Usage: npm run bench [-- children history editor] [--rounds N] [--files N]
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as esbuild from 'esbuild';
import { execa } from 'execa';
import { hostOptions } from '../esbuild.mjs';
import { chooseEditor } from '../test/host/launch-editor.mjs';
import { runFiles } from '../test/host/run-files.mjs';
import { stageDeputy, temporaryFolder } from './stage.mjs';
import { writeVsix } from './vsix.mjs';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '3' },
    files: { type: 'string', multiple: true, default: ['50000', '5000'] },
  },
});
const root = await temporaryFolder();
const bundle = join(root, 'engine.cjs');
const report = [];

const ms = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
const verdict = (value, limit, unit) =>
  limit ? `${limit}${unit}, ${value <= limit ? 'met' : 'MISSED'}` : '';
const line = (...cells) => report.push(`| ${cells.join(' | ')} |`);
const ratio = (work, time, baseline, limit) =>
  line(
    work,
    ms(time),
    ms(baseline),
    `${(time / baseline).toFixed(3)}x`,
    verdict(time / baseline, limit, 'x'),
  );
const amount = (what, value, unit, limit) =>
  line(what, `${value.toFixed(1)}${unit}`, '', '', verdict(value, limit, unit));

async function inOwnProcess(part, files = '0') {
  const scratch = join(root, `${part}-${files}`);
  await mkdir(scratch);
  const env = { DEPUTY_TEST_SCRATCH: scratch, GIT_CONFIG_GLOBAL: join(root, 'gitconfig') };
  const { stdout } = await execa('node', [bundle, part, scratch, files, options.rounds], {
    env,
    stderr: 'inherit',
  });
  return { scratch, ...JSON.parse(stdout) };
}

async function children() {
  for (const files of options.files) {
    const took = await inOwnProcess('children', files);
    const target = (limit) => files === '50000' && limit;
    const against = (work, name, limit) =>
      ratio(`${work}, ${files} files`, took[name], took.baseline, target(limit));
    against('8 read-only children, cold', 'cold read', 0.05);
    against('8 editing children to first read, cold', 'cold first read', 0.1);
    against('8 editing children to result, warm', 'warm edit', 0.2);
    ratio(`Verify and merge 8 together, ${files} files`, took.together, took['one by one'], target(0.25));
    against('8 editing children to result, cold', 'cold edit');
    against('8 children that each search, cold', 'cold search');
    against('First command of 8 children, cold', 'cold first command');
    against('Last command of 8 children, cold', 'cold commands');
    against('8 commands in worktrees reused after commands', 'reuse');
  }
}

async function history() {
  const took = await inOwnProcess('history');
  ratio('Opening with 5,000 past tasks', took['open 5000'], took['open 500'], 3);
  ratio('A change reaching the panel with 5,000 past tasks', took['change 5000'], took['change 500'], 1.5);
}

async function editor() {
  const workspace = join((await inOwnProcess('generate', options.files[0])).scratch, 'project');
  const deputy = await stageDeputy(join(root, 'deputy'), { production: true });
  // The benchmark activates Deputy itself, in order to watch.
  const manifest = JSON.parse(await readFile(join(deputy, 'package.json'), 'utf8'));
  await writeFile(join(deputy, 'package.json'), JSON.stringify({ ...manifest, activationEvents: [] }));
  const job = {
    editor: await chooseEditor(),
    deputy,
    root: join(root, 'editor'),
    workspace,
  };
  const errors = (await runFiles(['bench/editor.ts'], job)).flatMap((outcome) => outcome.errors);
  if (errors.length > 0) throw new Error(errors.join('\n'));
  const took = JSON.parse(await readFile(join(workspace, '.git', 'figures.json'), 'utf8'));
  ratio('A round with a file read, in the editor', took.round, took.bare, 2);
  amount('Added memory, 32 children streaming', took.memory, ' MB', 150);
  amount('Longest event-loop stall in such a run', took.stall, ' ms', 50);
  amount('The same, in the worst of the runs', took.worstStall, ' ms');
  amount(
    `Activation, with ${took.processes} git processes and ${took.sockets} sockets`,
    took.activation,
    ' ms',
  );
  amount('The VSIX', (await stat(await writeVsix(join(root, 'deputy.vsix')))).size / 2 ** 20, ' MB', 5);
}

try {
  await writeFile(join(root, 'gitconfig'), '[user]\nname = Bench\nemail = bench@example.invalid\n');
  await esbuild.build({ ...hostOptions, entryPoints: ['test/bench/engine.ts'], outfile: bundle });
  for (const [name, part] of Object.entries({ children, history, editor })) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    console.error(`Measuring: ${name}`);
    await part();
  }
} finally {
  const { stdout: git } = await execa('git', ['--version']);
  const memory = Math.round(totalmem() / 2 ** 30);
  console.log(
    `\n${availableParallelism()} cores of ${cpus()[0].model}, ${memory} GB, Node.js ${process.versions.node}, ${git}\n`,
  );
  console.log(
    ['| Work | Median | Baseline | Ratio | Target |', '| --- | --- | --- | --- | --- |', ...report].join(
      '\n',
    ),
  );
  // Millions of files: Node's own rm would take far longer.
  await execa('rm', ['-rf', root]);
}
