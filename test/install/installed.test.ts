import { execa } from 'execa';
import { expect, inject, test } from 'vitest';
import { openProject } from '../cli/project';
import { run } from '../support/engine';
import { report, steps } from '../support/scripted-model';

test.each(inject('installs'))(
  'installed from $from on Node.js $version, it runs, verifies and merges a task in the sandbox',
  async ({ version, path }) => {
    const script = steps(run('echo new > a; touch "$HOME/escaped"; true'), report('Renewed.'));
    const { repository, place } = await openProject(script, {
      files: { a: 'old\n' },
      settings: { sandbox: 'required', approvals: 'run', 'verify.commands': ['grep -q new a'] },
    });
    const exec = execa({ cwd: place.cwd, env: { ...place.env, PATH: path }, extendEnv: false });
    expect((await exec`node --version`).stdout).toMatch(new RegExp(`^v${version}\\.`));

    const { name } = JSON.parse((await exec`deputy run ${'Renew a'} --scope a --json`).stdout);
    expect(JSON.parse((await exec`deputy verify ${name} --json`).stdout).result).toBe('passed');
    expect(repository.read('a')).toBe('old\n');
    await exec`deputy merge ${name}`;
    expect(repository.read('a')).toBe('new\n');
    expect((await exec`ls ${place.env.HOME!}`).stdout).not.toContain('escaped');
  },
);
