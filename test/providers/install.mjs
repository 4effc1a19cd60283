import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DEV_CACHE, findProgram, fromCondaForge } from '../../scripts/editors/programs.mjs';

// Each has a prefix of its own, because Ollama crashes on llama.cpp's copy of a library that both bring.
const PACKAGES = { 'llama-server': 'llama.cpp=9222=cpu*', ollama: 'ollama=0.24.0=cpu*' };

/** Installs conda-forge's builds once, and tells the tests where they are. */
export default async function install({ provide }) {
  const programs = {};
  for (const [name, spec] of Object.entries(PACKAGES)) {
    const prefix = join(DEV_CACHE, spec.split('=', 2).join('-'));
    programs[name] = join(prefix, 'bin', name);
    if (existsSync(programs[name])) continue;
    if (!findProgram('micromamba'))
      throw new Error(`Install micromamba, so that ${spec} can be fetched from conda-forge.`);
    console.log(`Installing ${spec} from conda-forge into ${prefix}`);
    await fromCondaForge(prefix, spec);
  }
  provide('programs', programs);
}
