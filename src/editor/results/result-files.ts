import * as vscode from 'vscode';
import * as z from 'zod';
import type { CommitId, RepoPath } from '../../git/core/ids';
import type { TreeReader } from '../../git/core/tree';
import type { Engines } from '../../tasks/engines';

export const SCHEME = 'deputy';

const versionSchema = z.object({
  folder: z.string(),
  commit: z.string().regex(/^[0-9a-f]{40,64}$/),
  task: z.string(),
  side: z.enum(['before', 'after']),
});
export type Version = z.infer<typeof versionSchema>;

export function uriAt(path: RepoPath, version: Version): vscode.Uri {
  const query = new URLSearchParams(version).toString();
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query });
}

export function versionOf(uri: vscode.Uri): Version | undefined {
  if (uri.scheme !== SCHEME) return undefined;
  return versionSchema.safeParse(Object.fromEntries(new URLSearchParams(uri.query))).data;
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

/** Serves files from git as bytes, so that the editor shows images and other encodings in its own way. */
export function registerResultFiles(engines: Engines): vscode.Disposable {
  const locate = async (uri: vscode.Uri): Promise<{ tree: TreeReader; path: RepoPath }> => {
    const version = versionOf(uri);
    if (!version) throw vscode.FileSystemError.FileNotFound(uri);
    const { repository } = await engines.open(version.folder);
    return { tree: repository.tree(version.commit as CommitId), path: uri.path.slice(1) as RepoPath };
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
    watch: () => vscode.Disposable.from(),
    // The missing side of an added or deleted file is empty.
    stat: async (uri) => {
      const { tree, path } = await locate(uri);
      return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await tree.entry(path))?.size ?? 0 };
    },
    readFile: async (uri) => {
      const { tree, path } = await locate(uri);
      return (await tree.read(path)) ?? new Uint8Array();
    },
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(SCHEME, provider, {
    isCaseSensitive: true,
    isReadonly: true,
  });
}
