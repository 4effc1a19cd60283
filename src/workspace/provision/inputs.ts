import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { DeputyError, messageOf } from '../../contract/errors';
import type { CommandStep } from '../../contract/settings';
import { splitFields } from '../../git/core/command';
import type { RepoPath, TreeId } from '../../git/core/ids';
import { foldCase } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import { Scope } from '../../scope/scope';

/** What package managers read. They count anywhere, since a workspace's install reads all of its members. */
const READ_BY_INSTALLERS = [
  /(\.lockb?|[-.]lock\.(json|ya?ml)|(^|\/)(npm-shrinkwrap\.json|go(\.work)?\.sum))$/i,
  /(^|\/)(package\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js|bunfig\.toml|binding\.gyp)$/i,
  /(^|\/)(\.yarn\/(releases|plugins|patches)\/.+|patches\/.+\.patch)$/i,
  /(^|\/)((pyproject|uv|poetry)\.toml|setup\.(py|cfg)|pipfile|\.python-version|requirements[^/]*(\/[^/]+)?\.txt)$/i,
  /(^|\/)(cargo\.toml|\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?|go\.(mod|work))$/i,
  /((^|\/)(gemfile|composer\.json|pom\.xml)|\.gemspec|\.csproj|\.gradle(\.kts)?)$/i,
];
const READ_BY_PROGRAM = new Map([
  ['make', 'makefile'],
  ['just', 'justfile'],
]);

/** The paths that decide what set-up does: manifests, lockfiles, files that a step names, and its `when`. */
export function setupInputsAmong(paths: RepoPath[], setup: CommandStep[], prefix: string): RepoPath[] {
  if (setup.length === 0) return [];
  const named = new Set(setup.flatMap((step) => filesNamedBy(step, prefix)));
  const listed = setup.flatMap((step) => whenOf(step, prefix) ?? []);
  return paths.filter(
    (path) =>
      READ_BY_INSTALLERS.some((pattern) => pattern.test(path)) ||
      named.has(foldCase(path)) ||
      listed.some((scope) => scope.matches(path)),
  );
}

/** The checks that changes to these files call for. */
export function checksFor(checks: CommandStep[], paths: RepoPath[], prefix: string): CommandStep[] {
  return checks.filter((check) => {
    const when = whenOf(check, prefix);
    return !when || paths.some((path) => when.matches(path));
  });
}

/** A step's `when`, which is written like a scope. */
function whenOf({ command, when }: CommandStep, prefix: string): Scope | undefined {
  try {
    return when?.length ? Scope.parse(when, prefix) : undefined;
  } catch (error) {
    throw new DeputyError(
      'invalid-request',
      `The "when" of "${command}" cannot be used. ${messageOf(error)}`,
    );
  }
}

/** Equal while the steps and their inputs in the tree are the same. */
export async function setupKey(repository: Repository, tree: TreeId, setup: CommandStep[]): Promise<string> {
  const listing = splitFields((await repository.git(['ls-tree', '-r', '-z', tree])).stdout);
  const entries = new Map(listing.map((entry) => [entry.slice(entry.indexOf('\t') + 1) as RepoPath, entry]));
  const inputs = setupInputsAmong([...entries.keys()], setup, repository.prefix).map((path) =>
    entries.get(path),
  );
  const steps = setup.map(({ command, cwd }) => [command, cwd ?? '']);
  return createHash('sha256')
    .update(JSON.stringify([repository.prefix, steps, inputs]))
    .digest('hex');
}

function filesNamedBy({ command, cwd = '' }: CommandStep, prefix: string): string[] {
  const quoted = [...command.matchAll(/"([^"]+)"|'([^']+)'/g)].map(
    ([, double, single]) => double ?? single ?? '',
  );
  const words = [...command.split(/[\s;&|<>()="']+/), ...quoted];
  const entered = words.filter((_, index) => words[index - 1] === 'cd');
  const names = words.map((word) => READ_BY_PROGRAM.get(word) ?? word);
  return ['', ...entered].flatMap((folder) =>
    names.map((name) => foldCase(posix.join(...[prefix, cwd.trim(), folder, name].map(withSlashes)))),
  );
}

function withSlashes(path: string): string {
  return path.replaceAll('\\', '/');
}
