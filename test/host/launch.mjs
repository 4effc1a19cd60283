// Usage: npm run test:host -- [part of a file's name …] [-t "part of a test's name"] [--verbose]
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as esbuild from 'esbuild';
import { execaSync } from 'execa';
import { hostOptions, projectRoot } from '../../esbuild.mjs';
import { Profile } from '../../scripts/editors/profile.mjs';
import {
  companions,
  removeFolder,
  stageCompanion,
  stageDeputy,
  temporaryFolder,
} from '../../scripts/stage.mjs';
import { chooseEditor } from './launch-editor.mjs';

const { values: options, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: { test: { type: 'string', short: 't', default: '' }, verbose: { type: 'boolean' } },
});
const suiteFolder = join(projectRoot, 'test', 'host');

/** The bundle lies inside Deputy's folder, so the editor gives both the same `vscode` object. */
async function bundleTests(file, deputy) {
  const outfile = join(deputy, 'tests', file.replace(/\.ts$/, '.js'));
  const contents = `import './${file}'; export { run } from './index';`;
  await esbuild.build({ ...hostOptions, stdin: { contents, resolveDir: suiteFolder }, outfile });
  return outfile;
}

function isolatedEnvironment(root) {
  const folder = (name) => (mkdirSync(join(root, name), { recursive: true }), join(root, name));
  const home = folder('home');
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n',
  );
  writeFileSync(join(root, 'report.jsonl'), '');
  const inherited = Object.keys(process.env).filter((name) => /^(GIT_|XDG_.*_HOME$|PORT$)/.test(name));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    HOME: home,
    USERPROFILE: home,
    GIT_CONFIG_NOSYSTEM: '1',
    DEPUTY_TEST_SCRATCH: folder('scratch'),
    DEPUTY_TEST_REPORT: join(root, 'report.jsonl'),
    DEPUTY_TEST_NAME: options.test,
  };
}

function createRepository(cwd, env) {
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'README.md'), 'A project.\n');
  for (const args of ['init -q', 'add -A', 'commit -qm Start'])
    execaSync('git', args.split(' '), { cwd, env });
  return cwd;
}

function createWorkspace(file, root, env) {
  if (!file.includes('multi-root')) return createRepository(join(root, 'project'), env);
  const folders = ['first', 'second'].map((name) => ({ path: createRepository(join(root, name), env) }));
  const workspace = join(root, 'both.code-workspace');
  writeFileSync(workspace, JSON.stringify({ folders }));
  return workspace;
}

/** Each file has a new editor, home and workspace, so that none depends on another. */
async function runFile(file, editor, deputy, root) {
 const env = isolatedEnvironment(root);
 const profile = new Profile(root, { 'deputy.model': 'scripted' });
 await stageCompanion(companions.test, join(profile.extensions, 'model'));
  const logged = [];
  try {
    await editor.run({
      deputy, env, profile, bundle: await bundleTests(file, deputy),
      workspace: createWorkspace(file, root, env),
      
      log: (line) => (options.verbose ? console.log(line) : logged.push(line)),
    });
  } catch (error) {
    logged.push(String(error));
  }
  const lines = readFileSync(env.DEPUTY_TEST_REPORT, 'utf8').split('\n').filter(Boolean);
  const outcomes = lines.map((line) => JSON.parse(line));
  if (outcomes.at(-1)?.finished) return outcomes.slice(0, -1);
  return [...outcomes, { name: 'the file runs to its end', errors: logged.slice(-20).concat('It did not.') }];
}

const files = readdirSync(suiteFolder)
  .filter((file) => file.endsWith('.test.ts'))
  .filter((file) => filters.length === 0 || filters.some((filter) => `test/host/${file}`.includes(filter)));

// Leaving through exit() ends the editor, which is in a process group of its own.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

const editor = await chooseEditor();
const root = await temporaryFolder();
const count = { passed: 0, failed: 0 };
try {
  const deputy = await stageDeputy(join(root, 'deputy'));
  for (const [index, file] of files.entries()) {
    console.log(`${file}, in ${editor.name}`);
    for (const { name, errors } of await runFile(file, editor, deputy, join(root, String(index)))) {
      count[errors.length > 0 ? 'failed' : 'passed']++;
      console.log(`  ${errors.length > 0 ? '✗' : '✓'} ${name}`);
      for (const error of errors) console.log(error.replace(/^/gm, '      '));
    }
  }
} finally {
  await removeFolder(root);
}
console.log(`host: ${count.passed} passed, ${count.failed} failed`);
if (count.passed + count.failed === 0) console.error('No test matched.');
process.exitCode = count.passed > 0 && count.failed === 0 ? 0 : 1;
