// Proposes a scope for the subject of each of a repository's last commits, and compares it with what the commit changed.
// Usage: npx esbuild test/agents/measure-scopes.ts --bundle --platform=node | node - REPOSITORY [COMMITS] [SKIPPED]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { proposeScope } from '../../src/agents/routing/scope/propose';
import { isSource } from '../../src/agents/routing/scope/tests';
import type { RepoPath } from '../../src/git/core/ids';
import { Repository } from '../../src/git/core/repository';
import { Scope } from '../../src/scope/scope';

const [source = '.', commits = '100', skipped = '0'] = process.argv.slice(2);
const clone = mkdtempSync(join(tmpdir(), 'deputy-scopes-'));
const git = (...args: string[]) =>
  execFileSync('git', args, { cwd: clone, encoding: 'utf8', maxBuffer: 2 ** 28 });
const paths = (...args: string[]) =>
  git(...args, '-z')
    .split('\0')
    .filter(Boolean) as RepoPath[];

async function measure(commit: string, subject: string) {
  git('checkout', '-q', '--force', '--detach', `${commit}^`);
  const files = paths('ls-files');
  const changed = paths('diff-tree', '-r', '--name-only', `${commit}^`, commit);
  const repository = await Repository.open(clone);
  const patterns = await proposeScope({ repository, files }, subject);
  const scope = Scope.parse(patterns);
  const inScope = await scope.filter(changed);
  const missed = changed.filter((path) => !inScope.includes(path));
  const share = (await scope.filter(files)).length / files.length;
  console.error(
    `${commit.slice(0, 8)} ${subject}\n  scope: ${patterns.join(' ')}\n  missed: ${missed.slice(0, 8).join(' ')}`,
  );
  return { patterns, changed, missed, share };
}

async function main() {
  git('clone', '-q', '--shared', '--no-checkout', resolve(source), '.');
  const log = git('log', '--min-parents=1', '--no-merges', '--format=%H%x09%an%x09%s').trim().split('\n');
  // A bot's dependency bumps and bare version numbers are nobody's requests.
  const written = log
    .map((line) => line.split('\t'))
    .filter(([, author = '', subject = '']) => !author.includes('[bot]') && /[a-z]{3}/i.test(subject));
  const results = [];
  for (const [commit = '', , subject = ''] of written.slice(Number(skipped)).slice(0, Number(commits)))
    results.push(await measure(commit, subject));

  const narrow = results.filter(({ patterns }) => patterns.length > 0 && patterns[0] !== '**');
  const ofCode = narrow.filter(({ changed }) => changed.some(isSource));
  const shares = narrow.map(({ share }) => share).sort((a, b) => a - b);
  console.table({
    Commits: results.length,
    'Taken for a question': results.filter(({ patterns }) => patterns.length === 0).length,
    'Given everything': results.filter(({ patterns }) => patterns[0] === '**').length,
    'Given a narrower scope': narrow.length,
    '  that holds every changed file': narrow.filter(({ missed }) => missed.length === 0).length,
    '  that holds none': narrow.filter(({ missed, changed }) => missed.length === changed.length).length,
    '  for a change to source': ofCode.length,
    '    that holds all the changed source': ofCode.filter(({ missed }) => !missed.some(isSource)).length,
    '  median per cent of the files claimed': Number((100 * (shares[shares.length >> 1] ?? 0)).toFixed(1)),
  });
}

void main().finally(() => rmSync(clone, { recursive: true, force: true }));
