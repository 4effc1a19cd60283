import { setImmediate } from 'node:timers/promises';
import { count } from '../contract/wording';

const MOST_LINES = 200;
const FILES_NAMED = 25;
const PATHS_A_TURN = 2_000;

interface Folder {
  path: string;
  total: number;
  files: string[];
  folders: Folder[];
}

async function treeOf(paths: string[], prefix: string): Promise<Folder> {
  const empty = (path: string): Folder => ({ path, total: 0, files: [], folders: [] });
  const root = empty('');
  const chains = new Map<string, Folder[]>([['', [root]]]);
  /** A folder, after all those that hold it. */
  const chainOf = (path: string): Folder[] => {
    const known = chains.get(path);
    if (known) return known;
    const outer = chainOf(path.slice(0, path.lastIndexOf('/', path.length - 2) + 1));
    const folder = empty(path);
    outer.at(-1)?.folders.push(folder);
    chains.set(path, [...outer, folder]);
    return [...outer, folder];
  };
  for (const path of paths) {
    if (!path.startsWith(prefix)) continue;
    const start = path.lastIndexOf('/') + 1;
    const chain = chainOf(path.slice(prefix.length, start));
    for (const folder of chain) folder.total += 1;
    chain.at(-1)?.files.push(path.slice(start));
    if (root.total % PATHS_A_TURN === 0) await setImmediate();
  }
  return root;
}

/** One line for each folder, shallow ones first until the room is used, so that any repository fits a small model. */
export async function describeLayout(paths: string[], characters: number, prefix = ''): Promise<string> {
  const folders = [await treeOf(paths, prefix)];
  const lines: string[] = [];
  let used = 0;
  for (const { path, total, files, folders: inner } of folders) {
    for (const folder of inner) folders.push(folder);
    const names = [...files.slice(0, FILES_NAMED), ...(files.length > FILES_NAMED ? ['…'] : [])];
    const line = `${path || './'} (${count(total, 'file')}) ${names.join(' ')}`.trimEnd();
    if (used + line.length > characters || lines.length >= MOST_LINES) break;
    used += line.length + 1;
    lines.push(line);
  }
  const more = folders.length > lines.length ? ['(Further folders are left out.)'] : [];
  return [...lines.sort(), ...more].join('\n');
}
