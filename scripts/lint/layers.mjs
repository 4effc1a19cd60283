import { dirname, relative, resolve, sep } from 'node:path';

// In each list, a folder imports only from those after it. A folder's own files stand at '.'.
const ORDERS = {
  src: [
    '.',
    'editor',
    'cli',
    'mcp',
    'panel',
    'api',
    'chat',
    'planning',
    'review',
    'tasks',
    'agents',
    'workers',
    'models',
    'verify',
    'workspace',
    'scope',
    'git',
    'shell',
    'store',
    'launcher',
    'contract',
  ],
  'src/tasks': ['.', 'upkeep', 'merge', 'run', 'start', 'parts', 'state'],
  'src/agents': ['.', 'reading', 'routing', 'rights', 'definition'],
  'src/workers': ['acp', 'own', '.'],
  'src/models': ['connected', '.'],
  'src/git': ['landing', 'pool', 'snapshots', 'core'],
};

function roomOf(folder, path) {
  if (!path.startsWith(`${folder}/`)) return undefined;
  const [name, ...rest] = path.slice(folder.length + 1).split('/');
  return rest.length > 0 ? name : '.';
}

function problemOf(from, to) {
  if (!to.startsWith('src/')) return 'The source imports nothing from outside src/.';
  for (const [folder, order] of Object.entries(ORDERS)) {
    const [own, other] = [roomOf(folder, from), roomOf(folder, to)];
    if (!own || !other) continue;
    if (!order.includes(own)) return `Give ${folder}/${own} its place in scripts/lint/layers.mjs.`;
    if (order.indexOf(own) > order.indexOf(other))
      return `${folder}/${own} lies below ${folder}/${other}, so it cannot import from it.`;
  }
  return undefined;
}

export const layers = {
  create(context) {
    const inProject = (path) => relative(context.cwd, path).replaceAll(sep, '/');
    const check = ({ source }) => {
      if (!source?.value.startsWith('.') || source.value.endsWith('.json')) return;
      const target = resolve(dirname(context.filename), source.value);
      const message = problemOf(inProject(context.filename), inProject(target));
      if (message) context.report({ node: source, message });
    };
    return { ImportDeclaration: check, ExportNamedDeclaration: check, ExportAllDeclaration: check };
  },
};
