import type { RepoPath } from '../git/core/ids';
import { toFolderPath } from '../git/core/paths';

export interface Flag {
  path: RepoPath;
  reason: string;
}

const TESTS = [
  /(^|\/)(tests?|specs?|e2e|testdata|__(tests|mocks|snapshots)__)\//i,
  /([._-](test|spec)s?\.[^/]+|(^|\/)(test_[^/]+|tests?\.[^/]+)|\.snap)$/i,
  /Tests?\.(java|kt|cs|swift|php)$/,
];

/** Judged by the path below the workspace folder, which may itself lie in a folder named `e2e`. */
export function isTest(prefix: string, path: RepoPath): boolean {
  const below = toFolderPath(prefix, path);
  return /(^|\/)conftest\.py$/.test(below) || TESTS.some((pattern) => pattern.test(below));
}

/** The first kind that matches gives the reason. */
const KINDS: [reason: string, ...patterns: RegExp[]][] = [
  [
    'editor settings',
    /(^|\/)\.(vscode|idea|devcontainer)\//i,
    /(\.code-workspace|(^|\/)\.(editorconfig|devcontainer\.json|mcp\.json))$/i,
  ],
  ['agent instructions', /(^|\/)(agents?|claude)\.md$|\.agent\.md$|(^|\/)\.(claude|github\/agents)\//i],
  ['lockfile', /(\.lockb?|[-.]lock\.(json|ya?ml)|(^|\/)(npm-shrinkwrap\.json|go(\.work)?\.sum))$/i],
  [
    'test or build configuration',
    /(\.config\.([cm]?[jt]s|json)|(^|\/)[jt]sconfig[^/]*\.json|\.gradle(\.kts)?|\.csproj)$/i,
    /(^|\/)\.(eslint|prettier|mocha|nyc|c8|babel|npm|yarn|coverage|pylint|env)(rc|ignore)[^/]*$/i,
    /(^|\/)(conftest\.py|(pytest|tox|mypy)\.ini|\.?ruff\.toml|\.flake8|karma\.conf\.js|phpunit\.xml[^/]*)$/i,
    /(^|\/)(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt)$/i,
    /(^|\/)(cargo\.toml|build\.rs|go\.(mod|work)|gemfile|pom\.xml|cmakelists\.txt|\.cargo\/config[^/]*)$/i,
  ],
  ['git configuration', /(^|\/)\.(gitattributes|gitignore|gitmodules|worktreeinclude)$/i],
  ['test', ...TESTS],
  [
    'script',
    /(^|\/)(scripts?|\.husky|\.githooks|\.circleci|\.ci|\.github\/(workflows|actions))\//i,
    /\.(sh|bash|zsh|ps1|bat|cmd|mk)$/i,
    /(^|\/)(makefile|justfile|rakefile|dockerfile|jenkinsfile|noxfile\.py)$/i,
    /(^|\/)(\.gitlab-ci|\.pre-commit-config|taskfile)\.ya?ml$/i,
  ],
];

/** Changes that could make the checks pass without the code being right, or run code after a merge. */
export function flagSensitive(paths: RepoPath[]): Flag[] {
  return paths.flatMap((path) => {
    const kind = KINDS.find(([, ...patterns]) => patterns.some((pattern) => pattern.test(path)));
    return kind ? [{ path, reason: kind[0] }] : [];
  });
}
