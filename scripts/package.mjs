import { join } from 'node:path';
import { projectRoot } from '../esbuild.mjs';
import { writeVsix } from './vsix.mjs';

await writeVsix(join(projectRoot, 'deputy.vsix'));
