import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { projectRoot } from '../../esbuild.mjs';
import { DEV_CACHE, fromCondaForge } from '../../scripts/editors/programs.mjs';
import { removeFolder, temporaryFolder } from '../../scripts/stage.mjs';

/**
 * Installs the last commit's command in each documented way, with each Node.js. This happens here because
 * the tests have an empty home, and npm needs the real one.
 */
export default async function install({ provide }) {
  const root = await temporaryFolder();
  const clone = join(root, 'clone');
  await execa('git', ['clone', '-q', projectRoot, clone]);
  await execa('npm', ['ci', '--include=dev', '--ignore-scripts'], { cwd: clone });
  const { stdout } = await execa('npm', ['pack', '--silent'], { cwd: clone });
  const packed = join(clone, stdout.split('\n').at(-1));

  const installs = [];
  for (const version of [20, 22]) {
    const node = join(DEV_CACHE, `node-${version}`, 'bin');
    if (!existsSync(node)) await fromCondaForge(join(node, '..'), `nodejs=${version}`);
    const env = { PATH: `${node}:${process.env.PATH}` };
    const npm = (...args) => execa(join(node, 'npm'), ['install', ...args], { cwd: root, env });
    const [global, project] = ['global', 'project'].map((name) => join(root, `${name}-${version}`));
    await npm('--global', '--prefix', global, packed);
    await npm('--save-dev', '--prefix', project, `git+file://${clone}`);
    installs.push(
      { version, from: "npm pack's file", path: `${join(global, 'bin')}:${env.PATH}` },
      { version, from: 'a git URL', path: `${join(project, 'node_modules', '.bin')}:${env.PATH}` },
    );
  }
  await removeFolder(clone);
  provide('installs', installs);
  return () => removeFolder(root);
}
