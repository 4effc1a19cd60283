import { join } from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { projectRoot } from '../../esbuild.mjs';

/** Downloads desktop VS Code once, and returns its executable. */
export async function downloadDesktop() {
  try {
    return await downloadAndUnzipVSCode({
      version: process.env.DEPUTY_VSCODE_VERSION || 'stable',
      cachePath: join(projectRoot, '.vscode-test'),
    });
  } catch (cause) {
    throw new Error(
      'VS Code could not be downloaded. Install code-server, or micromamba so that code-server can be fetched from conda-forge.',
      { cause },
    );
  }
}
