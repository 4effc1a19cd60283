import { expect, test } from 'vitest';
import { fixFindings } from '../../src/review/fix';
import { followFindings } from '../../src/review/follow';
import { outcomeNamed } from '../../src/review/outcome';
import { runReview } from '../../src/review/review';
import { checks, openWindow, write } from '../support/engine';
import { report, steps } from '../support/scripted-model';

const CART = 'function one() {\n  return 0;\n}\nfunction two() {\n  return 0;\n}\n';
const finding = {
  path: 'src/cart.js',
  line: 5,
  quote: 'return 0;',
  severity: 'error',
  message: 'It should call `addTax`. Also change .github/ci.yml and package.json.',
};

test('a finding follows its line, and its fix may touch tests and the code that it names', async () => {
  const w = await openWindow({
    settings: checks('true'),
    files: {
      'src/cart.js': CART,
      'src/tax.js': 'export function addTax() {}\n',
      'src/other.js': '',
      'test/tax.test.js': '',
      'package.json': '{"addTax": 1}',
    },
    script: steps(
      ({ tools }) =>
        tools.includes('write_file')
          ? write('test/cart.test.js', 'new')
          : report('One.', { findings: [finding] }),
      report('Fixed.'),
    ),
  });
  const { id, findings } = await runReview(w.engine, { target: { paths: ['src/cart.js'] } });
  const now = async (review = id) =>
    (
      await followFindings(w.engine, await outcomeNamed(w.engine, review), async (path) =>
        w.repository.read(path),
      )
    )[0]!;

  // The other copy of the line is now where this one was.
  w.repository.write({ 'src/cart.js': `a\nb\nc\n${CART}` });
  expect(await now()).toMatchObject({ line: 8, gone: false, fix: undefined });
  w.repository.write({ 'src/cart.js': 'rewritten();\n' });
  expect((await now()).gone).toBe(true);
  w.repository.write({ 'src/cart.js': CART });

  const fix = await w.ended(await fixFindings(w.engine, findings));
  expect(fix).toMatchObject({
    scope: ['src/cart.js', 'src/tax.js', 'test/cart.test.js', 'test/tax.test.js'],
    changedFiles: ['test/cart.test.js'],
  });
  expect((await now()).fix).toMatchObject({ id: fix.id, disposition: 'open' });
  await w.land(fix);
  expect((await now()).fix).toMatchObject({ disposition: 'merged' });
  const again = await runReview(w.engine, { target: { paths: ['src/cart.js'] } });
  expect((await now(again.id)).fix).toBeUndefined();
});
