import { readdir, readFile, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, sep } from 'node:path';
import type { CommandStep } from '../contract/settings';
import { mapInBatches } from '../git/core/batches';
import type { TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import { isInside } from '../shell/environment';

/** Where packages lie, seen from the folder of an interpreter, of pyenv's shims, or of the user's own programs. */
const PACKAGE_FOLDERS = [
  '../lib/python*/*-packages',
  '../versions/*/lib/python*/site-packages',
  '../Lib/site-packages',
  'Lib/site-packages',
];
const EDITABLE_INSTALL = /\.(pth|egg-link)$|^__editable__.*\.py$/;

/** The ways that can be seen by which a check could read the user's own files instead of the candidate's. */
export async function waysIntoCheckout(
  repository: Repository,
  worktree: Worktree,
  tree: TreeId,
  checks: CommandStep[],
): Promise<string[]> {
  const { root } = repository;
  const commands = checks.map(({ command }) => command);
  const [installs, links] = await Promise.all([
    editableInstalls(root, commands),
    linksInto(repository, worktree, tree),
  ]);
  return [
    ...commands.filter((command) => mentions(command, root)).map((command) => `the path in "${command}"`),
    ...installs.map((file) => `the editable Python install ${file}`),
    ...links.map((path) => `the link ${path}`),
  ];
}

function mentions(text: string, folder: string): boolean {
  const [, ...after] = text.replaceAll('\\\\', '\\').split(folder);
  return after.some((rest) => /^($|[\s/\\'";:])/.test(rest));
}

async function editableInstalls(checkout: string, commands: string[]): Promise<string[]> {
  const named = commands.flatMap((command) => command.split(/[\s'"=;&|()]+/)).filter(isAbsolute);
  // A command's PATH has neither the checkout nor the editor's virtual environment.
  const withheld = [checkout, process.env.VIRTUAL_ENV || checkout];
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !withheld.some((each) => isInside(each, folder)));
  const programFolders = new Set([...named.map(dirname), ...onPath, join(homedir(), '.local', 'bin')]);
  const patterns = [...programFolders].flatMap((folder) =>
    PACKAGE_FOLDERS.map((each) => join(folder, each, '*')),
  );
  const files = (await Promise.all([...new Set(patterns)].map(expand))).flat();
  const found = await mapInBatches(
    files.filter((file) => EDITABLE_INSTALL.test(file.slice(file.lastIndexOf(sep) + 1))),
    async (file) => (mentions(await readFile(file, 'utf8').catch(() => ''), checkout) ? [file] : []),
  );
  return found.flat();
}

/** The paths that match a pattern with at most one star in each part, the last part being one. */
async function expand(pattern: string): Promise<string[]> {
  const parts = pattern.split(sep);
  const starred = parts.findIndex((part) => part.includes('*'));
  if (starred < 0) return [pattern];
  const [start = '', end = ''] = (parts[starred] ?? '').split('*');
  const folder = parts.slice(0, starred).join(sep);
  const names = (await readdir(folder).catch(() => [])).filter(
    (name) => name.startsWith(start) && name.endsWith(end) && !name.includes('*'),
  );
  return (
    await Promise.all(names.map((name) => expand(join(folder, name, ...parts.slice(starred + 1)))))
  ).flat();
}

/** Tracked links, what set-up provided, and packages such as `npm link` leaves. */
async function linksInto(repository: Repository, worktree: Worktree, tree: TreeId): Promise<string[]> {
  const { root, folder } = worktree;
  const [{ stdout }, provided, ...packages] = await Promise.all([
    repository.git(['ls-tree', '-r', '-z', tree]),
    worktree.provided(),
    ...['*', '@*/*'].map((name) => expand(join(folder, 'node_modules', name))),
  ]);
  const tracked = [...stdout.matchAll(/(?:^|\0)120000 [^\t]+\t([^\0]+)/g)].map(([, path = '']) => path);
  const paths = new Set([...[...tracked, ...provided].map((path) => join(root, path)), ...packages.flat()]);
  const found = await mapInBatches([...paths], async (path) => {
    const target = await realpath(path).catch(() => root);
    const isOwnSource = isInside(repository.root, target) && !target.split(sep).includes('node_modules');
    return isOwnSource && !isInside(root, target) ? [path.slice(root.length + 1)] : [];
  });
  return found.flat();
}
