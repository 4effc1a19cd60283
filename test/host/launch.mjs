// Usage: npm run test:host -- [part of a file's name …] [-t "part of a test's name"] [--verbose] [--newer]
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { projectRoot } from '../../esbuild.mjs';
import { removeFolder, stageDeputy, temporaryFolder } from '../../scripts/stage.mjs';
import { chooseEditor } from './launch-editor.mjs';
import { runFiles } from './run-files.mjs';

const { values: options, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: {
    test: { type: 'string', short: 't', default: '' },
    verbose: { type: 'boolean' },
    newer: { type: 'boolean' },
  },
});
// The last one alters the build that the others share.
const APART = ['multi-root', 'no-language-api'];
const SLOW_SECONDS = 3;
const suiteFolder = join(projectRoot, 'test', 'host');

const files = readdirSync(suiteFolder)
  .filter((file) => file.endsWith('.test.ts'))
  .filter((file) => filters.length === 0 || filters.some((filter) => `test/host/${file}`.includes(filter)));

// Leaving through exit() ends the editor, which is in a process group of its own.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));

if (options.newer) process.env.DEPUTY_CODE_SERVER = 'newer';
const editor = await chooseEditor();
const root = await temporaryFolder();
const count = { passed: 0, failed: 0 };
try {
  const deputy = await stageDeputy(join(root, 'deputy'));
  // Starting an editor costs more than most files' tests, so those that need the same workspace share one.
  const groups = [undefined, ...APART].map((kind) =>
    files.filter((file) => APART.find((each) => file.includes(each)) === kind),
  );
  for (const [index, group] of groups.filter(({ length }) => length > 0).entries()) {
    console.log(`${group.join(', ')}, in ${editor.name}`);
    const job = {
      editor,
      deputy,
      root: join(root, String(index)),
      only: options.test,
      verbose: options.verbose,
    };
    for (const { name, errors, seconds } of await runFiles(
      group.map((file) => `host/${file}`),
      job,
    )) {
      count[errors.length > 0 ? 'failed' : 'passed']++;
      console.log(
        `  ${errors.length > 0 ? '✗' : '✓'} ${name}${seconds >= SLOW_SECONDS ? ` (${Math.round(seconds)} s)` : ''}`,
      );
      for (const error of errors) console.log(error.replace(/^/gm, '      '));
    }
  }
} finally {
  await removeFolder(root);
}
console.log(`host: ${count.passed} passed, ${count.failed} failed`);
if (count.passed + count.failed === 0) console.error('No test matched.');
process.exitCode = count.passed > 0 && count.failed === 0 ? 0 : 1;
