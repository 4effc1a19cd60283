import { expect, test } from 'vitest';
import { proposeScope, withTests } from '../../src/agents/routing/scope/propose';
import { openWindow } from '../support/engine';

test('a scope is proposed from the paths, names and words of a request, with their tests', async () => {
  const commandTests = ['a', 'b', 'c', 'd'].map((name) => [`tests/command.${name}.test.js`, '']);
  const { engine } = await openWindow({
    files: {
      ...Object.fromEntries(commandTests),
      'lib/command.js': 'function dispatchHelp(subcommand) {\n  help(subcommand);\n}\n',
      'lib/help.js': 'class Help {}\n',
      'lib/option.js': 'function parseFlags() {}\n',
      'lib/suggestSimilar.js': '',
      'examples/option.js': '',
      'README.md': 'See help, and parseFlags.\n',
    },
  });
  const project = { repository: engine.repository, files: await engine.estimates.files() };
  const proposals: [string, string[]][] = [
    [
      'Fix `help <subcommand>` and add a test',
      ['lib/help.js', 'lib/command.js', 'tests/help.test.js', 'tests/command.*'],
    ],
    ['Rename parseFlags', ['lib/option.js']],
    ['Rename parseFlags. Do not touch dispatchHelp.', ['lib/option.js']],
    ['Fix dispatchHelp in lib/option.js', ['lib/option.js']],
    ['Add Option.implies()', ['lib/option.js']],
    ['Make option suggestions ignore case', ['lib/option.js', 'lib/suggestSimilar.js']],
    ['Use parseFlags everywhere', ['lib/option.js']],
    ['parseFlags should trim its input', ['lib/option.js']],
    ['Use a table for the answer', []],
    ['Use parseFlags as an example. What does it do?', []],
    ['Fix grammar in the docs', ['README.md']],
    ['Update the README', ['README.md']],
    ['Add `--no-index` and `$(reboot)`', ['**']],
    ['Explain parseFlags', []],
  ];
  for (const [request, scope] of proposals)
    expect(await proposeScope(project, request), request).toEqual(scope);
});

test("a first test is placed as the project's others are", () => {
  const placed = (source: string, example: string) => withTests([source], [source, example], true)[1];
  expect(placed('app/cart.py', 'tests/test_user.py')).toBe('tests/test_cart.py');
  expect(placed('shop/cart.go', 'auth/user_test.go')).toBe('shop/cart_test.go');
  expect(placed('src/a/cart.ts', 'src/b/user.spec.ts')).toBe('src/a/cart.spec.ts');
  expect(placed('src/main/Cart.java', 'src/test/UserTest.java')).toBe('src/test/CartTest.java');
  expect(placed('app/cart.py', 'test/user.test.js')).toBeUndefined();
});
