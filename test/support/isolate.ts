import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

// Each test file gets its own home, git identity and scratch folder, so the machine's never matter.
const root = realpathSync(mkdtempSync(join(tmpdir(), 'dt-')));
const home = join(root, 'home');
mkdirSync(home);
writeFileSync(
  join(home, '.gitconfig'),
  '[user]\n\tname = Test\n\temail = test@example.invalid\n[init]\n\tdefaultBranch = main\n',
);
for (const name of Object.keys(process.env)) {
  if (/^(GIT_|XDG_|DEPUTY_HOME$)/.test(name)) Reflect.deleteProperty(process.env, name);
}
Object.assign(process.env, { HOME: home, USERPROFILE: home, DEPUTY_TEST_SCRATCH: root });

afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
