import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checks, openWindow } from '../support/engine';
import { scratchFolder } from '../support/repository';

test("a check that reaches the user's checkout by an editable install, a link or its path sees the candidate", async () => {
  const w = await openWindow({
    files: { 'src/shop.py': 'PRICE = 1\n', 'gone.txt': '', '.gitignore': 'node_modules\n__pycache__\n' },
    settings: { sandbox: 'required' },
  });
  // What `pip install -e .` leaves in an interpreter outside the checkout.
  const environment = scratchFolder();
  execFileSync('python3', ['-m', 'venv', '--without-pip', environment]);
  const python = join(environment, 'bin', 'python');
  const packages = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0])']).toString();
  writeFileSync(join(packages.trim(), '__editable__.shop-1.0.pth'), `${w.repository.path('src')}\n`);
  mkdirSync(w.repository.path('node_modules'));
  symlinkSync('../src', w.repository.path('node_modules/shop'));
  w.configure(
    checks(
      `${python} -c 'import shop; assert shop.PRICE == 1'`,
      `grep 1 ${w.repository.path('node_modules/shop/shop.py')}`,
      `git status --short && echo "$PWD/src/shop.py:1" && grep 1 ${w.repository.path('src/shop.py')}`,
    ),
  );
  const { id } = await w.edit({ 'src/shop.py': 'PRICE = 2\n' });
  const verdict = await w.engine.gate.verify([id]);
  expect(verdict).toMatchObject({ result: 'failed', culprits: [id] });
  expect(verdict.checks.map(({ exitCode }) => exitCode)).toEqual([1, 1, 1]);
  expect(verdict.checks[2]!.output).toBe('src/shop.py:1\n');
});
