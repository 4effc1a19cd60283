import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { execaSync } from 'execa';
import { hostOptions, projectRoot } from '../../esbuild.mjs';
import { Profile } from '../../scripts/editors/profile.mjs';
import { companions, stageCompanion } from '../../scripts/stage.mjs';

/** The bundle lies inside Deputy's folder, so the editor gives both the same `vscode` object. */
async function bundleTests(files, deputy) {
  const outfile = join(deputy, 'tests', 'suite.js');
  const contents = `${files.map((file) => `import './${file}';`).join('')} export { run } from './host/index';`;
  await esbuild.build({
    ...hostOptions,
    stdin: { contents, resolveDir: join(projectRoot, 'test') },
    outfile,
  });
  return outfile;
}

/** Takes chat, the language model API and their classes away before Deputy loads, as some editors do. */
function withoutLanguageApi(deputy) {
  const stubs = `Object.assign(require('vscode'), {
    chat: undefined,
    lm: new Proxy({}, { get(_, name) { throw new Error(\`lm.\${String(name)} is not implemented\`); } }),
  });
  for (const name of Object.keys(require('vscode')).filter((each) => /^(LanguageModel|Chat)/.test(each)))
    require('vscode')[name] = undefined;`;
  const main = join(deputy, 'dist', 'extension.js');
  writeFileSync(main, `"use strict"; ${stubs}${readFileSync(main, 'utf8')}`);
}

function isolatedEnvironment(root, only) {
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
    DEPUTY_HOME: join(home, 'deputy'),
    GIT_CONFIG_NOSYSTEM: '1',
    DEPUTY_TEST_SCRATCH: folder('scratch'),
    DEPUTY_TEST_REPORT: join(root, 'report.jsonl'),
    DEPUTY_TEST_NAME: only,
  };
}

function createRepository(cwd, env) {
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'README.md'), 'A project.\n');
  for (const args of ['init -q', 'add -A', 'commit -qm Start'])
    execaSync('git', args.split(' '), { cwd, env });
  return cwd;
}

function createWorkspace(files, root, env) {
  if (!files[0].includes('multi-root')) return createRepository(join(root, 'project'), env);
  const folders = ['first', 'second'].map((name) => ({ path: createRepository(join(root, name), env) }));
  const workspace = join(root, 'both.code-workspace');
  writeFileSync(workspace, JSON.stringify({ folders }));
  return workspace;
}

/** Runs the files, in order, in one new editor with its own home and workspace. */
export async function runFiles(files, { editor, deputy, root, only = '', verbose, workspace }) {
  const env = isolatedEnvironment(root, only);
  const profile = new Profile(root, {
    'deputy.model': 'scripted',
    'git.enabled': false,
    'files.associations': { '*.js': 'plaintext', '*.md': 'plaintext' },
  });
  await stageCompanion(companions.test, join(profile.extensions, 'model'));
  if (files[0].includes('no-language-api')) withoutLanguageApi(deputy);
  const logged = [];
  try {
    await editor.run({
      deputy,
      env,
      profile,
      bundle: await bundleTests(files, deputy),
      workspace: workspace ?? createWorkspace(files, root, env),

      log: (line) => (verbose ? console.log(line) : logged.push(line)),
    });
  } catch (error) {
    logged.push(String(error));
  }
  const lines = readFileSync(env.DEPUTY_TEST_REPORT, 'utf8').split('\n').filter(Boolean);
  const outcomes = lines.map((line) => JSON.parse(line));
  if (outcomes.at(-1)?.finished) return outcomes.slice(0, -1);
  return [
    ...outcomes,
    { name: 'the suite runs to its end', errors: logged.slice(-20).concat('It did not.') },
  ];
}
