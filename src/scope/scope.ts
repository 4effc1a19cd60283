import { setImmediate } from 'node:timers/promises';
import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import type { RepoPath } from '../git/core/ids';
import { acceptsAll, buildAutomaton, type State, type Step } from './automaton';
import { expandPattern, hasWildcard, isGitFolder, normalisePattern } from './pattern';
import { foldName, type Fold } from './segment';

const PATHS_A_TURN = 1_000;
const ALL_BELOW: Step[] = [{ kind: 'globstar' }, { kind: 'glob', text: '*' }];
const keepCase: Fold = (text) => text.normalize('NFC');

/**
 * The paths that a task may change. Matching ignores letter case and Unicode form just as overlap
 * does, and on the same automaton, so two scopes that do not overlap never match one file.
 */
export class Scope {
  readonly automaton: State;
  private caseSensitive?: State;

  private constructor(
    /** Normalised, and relative to the workspace folder. */
    readonly patterns: string[],
    readonly prefix: string,
    /** Every alternative, from the repository's root. */
    readonly sequences: Step[][],
  ) {
    this.automaton = buildAutomaton(sequences, foldName);
  }

  static parse(patterns: string[], prefix = ''): Scope {
    if (patterns.length > LIMITS.scopePatterns) {
      throw new DeputyError(
        'limit-exceeded',
        `A scope holds at most ${LIMITS.scopePatterns} patterns, and this one has ${patterns.length}. Name their folders instead.`,
      );
    }
    const normalised = [...new Set(patterns.map(normalisePattern))];
    const alternatives: string[][] = [];
    for (const pattern of normalised) {
      alternatives.push(...expandPattern(pattern, LIMITS.scopeAlternatives - alternatives.length));
    }
    const folder = prefix.split('/').filter(Boolean).map(nameStep);
    const sequences = alternatives.flatMap(sequencesOf).map((steps) => [...folder, ...steps]);
    return new Scope(normalised, prefix, sequences);
  }

  matches(path: RepoPath): boolean {
    const names = path.split('/');
    if (names.some((name) => name === '' || name === '.' || name === '..' || isGitFolder(name))) return false;
    return acceptsAll(this.automaton, names.map(nameStep), foldName);
  }

  /** Whether a task may change the path. Where the file system tells letter case apart, so does this. */
  permits(path: RepoPath, { ignoreCase }: { ignoreCase: boolean }): boolean {
    if (!this.matches(path)) return false;
    this.caseSensitive ??= buildAutomaton(this.sequences, keepCase);
    return ignoreCase || acceptsAll(this.caseSensitive, path.split('/').map(nameStep), keepCase);
  }

  /** Yields between slices, so that a large repository does not hold up the editor. */
  async filter(paths: RepoPath[]): Promise<RepoPath[]> {
    const matched: RepoPath[] = [];
    for (let start = 0; start < paths.length; start += PATHS_A_TURN) {
      matched.push(...paths.slice(start, start + PATHS_A_TURN).filter((path) => this.matches(path)));
      await setImmediate();
    }
    return matched;
  }
}

function sequencesOf(segments: string[]): Step[][] {
  const steps = segments.map((text): Step => {
    if (text === '**') return { kind: 'globstar' };
    return hasWildcard(text) ? { kind: 'glob', text } : nameStep(text);
  });
  if (steps.every((step) => step.kind === 'name')) return [steps, [...steps, ...ALL_BELOW]];
  // As in .gitignore, `src/**` is what lies inside src, and not a file called src.
  return [segments.at(-1) === '**' ? [...steps, ...ALL_BELOW] : steps];
}

function nameStep(text: string): Step {
  return { kind: 'name', text };
}
