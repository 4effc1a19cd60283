import { createVSIX } from '@vscode/vsce';
import { removeFolder, stageDeputy, temporaryFolder } from './stage.mjs';

export async function writeVsix(packagePath) {
  const folder = await temporaryFolder();
  try {
    await createVSIX({
      cwd: await stageDeputy(folder, { production: true }),
      packagePath,
      dependencies: false,
      // Without a repository address there is nothing to resolve the README's links against.
      allowMissingRepository: true,
      rewriteRelativeLinks: false,
    });
  } finally {
    await removeFolder(folder);
  }
  return packagePath;
}
