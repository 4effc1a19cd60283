import * as z from 'zod';
import { LIMITS } from '../contract/limits';
import type { RepoPath } from '../git/core/ids';
import type { TreeReader } from '../git/core/tree';

export class Folder {
  constructor(
    private readonly tree: TreeReader,
    /** From the repository's root: '' or 'packages/a/'. */
    readonly path: string,
  ) {}

  async has(name: string): Promise<boolean> {
    return (await this.tree.entry(this.pathOf(name))) !== undefined;
  }

  /** Empty for a file that is missing, or too large to be a manifest. */
  async text(name: string): Promise<string> {
    const entry = await this.tree.entry(this.pathOf(name));
    if (entry?.kind !== 'file' || entry.size > LIMITS.fileReadBytes) return '';
    return new TextDecoder().decode(await this.tree.read(this.pathOf(name)));
  }

  /** This folder, or the nearest above it, that passes the test. */
  async closest(test: (folder: Folder) => Promise<boolean>): Promise<Folder | undefined> {
    if (await test(this)) return this;
    return this.path ? new Folder(this.tree, this.path.replace(/[^/]+\/$/, '')).closest(test) : undefined;
  }

  private pathOf(name: string): RepoPath {
    return (this.path + name) as RepoPath;
  }
}

export interface Project {
  /** Where it is installed: its own folder, or the root of the workspace that it is a member of. */
  root: Folder;
  install?: string;
  checks: string[];
}

/** `isOpen` says whether a folder is inside the workspace folder, so that its own checks are proposed too. */
type Reader = (folder: Folder, isOpen: (folder: Folder) => boolean) => Promise<Project | undefined>;

export const ECOSYSTEMS = new Map<string, Reader>([
  ['package.json', readNodeProject],
  ['pyproject.toml', readPythonProject],
  ['Cargo.toml', readRustProject],
  [
    'go.mod',
    async (root) => ({ root, install: 'go mod download', checks: ['go vet ./...', 'go test ./...'] }),
  ],
]);

const packageSchema = z.object({
  scripts: z.record(z.string(), z.unknown()).catch({}),
  packageManager: z.string().catch(''),
  workspaces: z.unknown().optional(),
  dependencies: z.record(z.string(), z.unknown()).catch({}),
  devDependencies: z.record(z.string(), z.unknown()).catch({}),
});
type Package = z.infer<typeof packageSchema>;

const NODE_LOCKFILES = new Map([
  ['pnpm-lock.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['package-lock.json', 'npm'],
  ['npm-shrinkwrap.json', 'npm'],
]);
const CHECK_SCRIPTS = ['typecheck', 'type-check', 'check-types', 'lint', 'test'];
/** Npm's placeholder, and scripts that never end or that edit the files. */
const NOT_A_CHECK = /no test specified|--(watch(All)?|fix|write)(\s|$)/;

async function readNodeProject(
  folder: Folder,
  isOpen: (folder: Folder) => boolean,
): Promise<Project | undefined> {
  const own = await readPackage(folder);
  if (!own) return undefined;
  const workspace = await folder.closest(
    async (each) =>
      (each === folder && (await lockedBy(each)).length > 0) ||
      (await each.has('pnpm-workspace.yaml')) ||
      (await readPackage(each))?.workspaces !== undefined,
  );
  const root = workspace ?? folder;
  const top = (await readPackage(root)) ?? own;
  const lockers = await lockedBy(root);
  const tool = /^(npm|pnpm|yarn)@/.exec(top.packageManager)?.[1] ?? lockers[0] ?? 'npm';

  const covered = root !== folder && isOpen(root) ? checkScripts(top) : [];
  const checks = checkScripts(own)
    .filter((script) => !covered.includes(script))
    .map((script) => (script === 'test' ? `${tool} test` : `${tool} run ${script}`));
  if (lockers.includes(tool)) return { root, checks, install: await lockedInstall(tool, root, top) };
  const needsInstall = workspace || Object.keys({ ...top.dependencies, ...top.devDependencies }).length > 0;
  const install = tool === 'npm' ? 'npm install --no-package-lock' : `${tool} install`;
  return { root, checks, install: needsInstall ? install : undefined };
}

async function lockedInstall(tool: string, root: Folder, { packageManager }: Package): Promise<string> {
  if (tool === 'npm') return 'npm ci';
  const modernYarn =
    tool === 'yarn' && (/^yarn@(?!1\.)/.test(packageManager) || (await root.has('.yarnrc.yml')));
  return `${tool} install ${modernYarn ? '--immutable' : '--frozen-lockfile'}`;
}

async function lockedBy(folder: Folder): Promise<string[]> {
  const present = await Promise.all([...NODE_LOCKFILES.keys()].map((name) => folder.has(name)));
  return [...NODE_LOCKFILES.values()].filter((_, index) => present[index]);
}

function checkScripts({ scripts }: Package): string[] {
  return CHECK_SCRIPTS.filter(
    (name) => typeof scripts[name] === 'string' && !NOT_A_CHECK.test(scripts[name]),
  );
}

/** A manifest that its own package manager could not read suggests nothing. */
async function readPackage(folder: Folder): Promise<Package | undefined> {
  const text = await folder.text('package.json');
  try {
    return packageSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

async function readPythonProject(folder: Folder): Promise<Project | undefined> {
  const manifest = await folder.text('pyproject.toml');
  const checks = [
    ...(/^\s*\[tool\.ruff[\].]/m.test(manifest) ? ['ruff check .'] : []),
    ...(/^\s*\[tool\.mypy\]/m.test(manifest) ? ['mypy .'] : []),
    ...(/\bpytest\b/i.test(manifest) || (await folder.has('pytest.ini')) ? ['pytest'] : []),
  ];
  if ((await folder.has('poetry.lock')) || /^\s*\[tool\.poetry[\].]/m.test(manifest)) {
    return { root: folder, install: 'poetry install', checks: checks.map((check) => `poetry run ${check}`) };
  }
  const root = await folder.closest((each) => each.has('uv.lock'));
  if (!root) return undefined;
  const isWorkspace = /^\s*\[tool\.uv\.workspace\]/m.test(await root.text('pyproject.toml'));
  if (root !== folder && !isWorkspace) return undefined;
  const install = `uv sync --frozen --all-extras${isWorkspace ? ' --all-packages' : ''}`;
  return { root, install, checks: checks.map((check) => `uv run --no-sync ${check}`) };
}

async function readRustProject(folder: Folder, isOpen: (folder: Folder) => boolean): Promise<Project> {
  const workspace = await folder.closest(async (each) =>
    /^\s*\[workspace[\].]/m.test(await each.text('Cargo.toml')),
  );
  const root = workspace ?? folder;
  const install = (await root.has('Cargo.lock')) ? 'cargo fetch --locked' : 'cargo fetch';
  if (root !== folder && isOpen(root)) return { root, install, checks: [] };
  return { root, install, checks: [`cargo test --offline${workspace === folder ? ' --workspace' : ''}`] };
}
