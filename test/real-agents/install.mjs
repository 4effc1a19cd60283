import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { DEV_CACHE, findProgram, fromCondaForge } from '../../scripts/editors/programs.mjs';

/** Each is its maker's own package. docs/runners.md lists the same versions. */
const PACKAGES = {
  claude: '@agentclientprotocol/claude-agent-acp@0.101.0',
  codex: '@agentclientprotocol/codex-acp@2.13.0',
  gemini: '@google/gemini-cli@0.72.0',
  opencode: 'opencode-ai@1.19.5',
  copilot: '@github/copilot@1.0.102',
};

/** The folders to put first on the PATH, so that the agents get the Node.js 22 that they need. */
async function newEnoughNode() {
  if (Number.parseInt(process.versions.node, 10) >= 22) return [];
  const prefix = join(DEV_CACHE, 'nodejs-22');
  if (!existsSync(join(prefix, 'bin', 'node'))) {
    if (!findProgram('micromamba'))
      throw new Error(
        'Use Node.js 22 or later, or install micromamba so that it can be fetched from conda-forge.',
      );
    await fromCondaForge(prefix, 'nodejs=22');
  }
  return [join(prefix, 'bin')];
}

/** Installs each agent once, and tells the tests what to put on the PATH for it. */
export default async function install({ provide }) {
  const node = await newEnoughNode();
  const env = { PATH: [...node, process.env.PATH].join(delimiter) };
  const folders = {};
  for (const [id, spec] of Object.entries(PACKAGES)) {
    const prefix = join(DEV_CACHE, 'agents', `${id}-${spec.split('@').at(-1)}`);
    folders[id] = [join(prefix, 'node_modules', '.bin'), ...node];
    if (existsSync(join(prefix, 'installed'))) continue;
    console.log(`Installing ${spec} from npm into ${prefix}`);
    const args = ['install', '--prefix', prefix, '--no-audit', '--no-fund', spec];
    await execa('npm', args, { env, stdio: 'inherit' });
    await writeFile(join(prefix, 'installed'), '');
  }
  provide('agentFolders', folders);
}
