import type { TestEvidence } from '../contract/task';
import type { Verification } from './verdict';

export interface TestsLine {
  tone: 'good' | 'warning' | 'muted';
  text: string;
}

const LINES: Record<'shown' | 'not-shown', Record<TestEvidence['original'], string>> = {
  shown: {
    unchanged: 'Its new tests fail without its code change, and your own tests are untouched.',
    passed: 'Its tests fail without its code change, and your original tests still pass.',
    failed: 'Your original tests fail on this code, and its tests fail without its code change.',
  },
  'not-shown': {
    unchanged: 'Its new tests pass even without its code change, and your own tests are untouched.',
    passed: 'Its tests pass even without its code change, and your original tests still pass.',
    failed: 'Your original tests fail on this code, and its tests pass even without its code change.',
  },
};

const ONLY_TESTS: Record<TestEvidence['original'], string> = {
  unchanged: 'It only adds tests.',
  passed: 'It changes only tests, and your original ones pass too.',
  failed: 'It changes only tests, and your original ones fail.',
};

/** What a verdict's `tests` mean, in one line. */
export function testsLine({ tests, testsUntried, onlyTests }: Verification): TestsLine | undefined {
  if (testsUntried) return { tone: 'muted', text: 'Its tests and its code could not be run apart.' };
  if (!tests) return undefined;
  const { proof, original } = tests;
  if (proof === 'none') return { tone: 'muted', text: 'It changes no test.' };
  const doubtful = original === 'failed' || (proof === 'not-shown' && !onlyTests);
  return { tone: doubtful ? 'warning' : 'good', text: (onlyTests ? ONLY_TESTS : LINES[proof])[original] };
}
