import { count } from '../contract/wording';

const MOST_LINES = 200;
const FILES_NAMED = 25;

interface Folder {
  path: string;
  total: number;
  files: string[];
  folders: Map<string, Folder>;
}

function treeOf(paths: string[]): Folder {
  const empty = (path: string): Folder => ({ path, total: 0, files: [], folders: new Map() });
  const root = empty('');
  for (const path of paths) {
    const names = path.split('/');
    const file = names.pop() ?? '';
    let folder = root;
    root.total += 1;
    for (const name of names) {
      const inner = folder.folders.get(name) ?? empty(`${folder.path}${name}/`);
      folder.folders.set(name, inner);
      folder = inner;
      folder.total += 1;
    }
    folder.files.push(file);
  }
  return root;
}

/** A line a folder, shallow ones first until the room is used, so that any repository fits a small model. */
export function describeLayout(paths: string[], characters: number): string {
  const folders = [treeOf(paths)];
  const lines: string[] = [];
  let used = 0;
  for (const { path, total, files, folders: inner } of folders) {
    for (const folder of inner.values()) folders.push(folder);
    const names = [...files.slice(0, FILES_NAMED), ...(files.length > FILES_NAMED ? ['…'] : [])];
    const line = `${path || './'} (${count(total, 'file')}) ${names.join(' ')}`.trimEnd();
    if (used + line.length > characters || lines.length >= MOST_LINES) break;
    used += line.length + 1;
    lines.push(line);
  }
  const more = folders.length > lines.length ? ['(Further folders are left out.)'] : [];
  return [...lines.sort(), ...more].join('\n');
}
