import { expect, test } from 'vitest';
import { findGaps } from '../../src/verify/completeness';

const assignment = {
  description: 'Audit the cache',
  prompt: 'Look at how sessions are cached.',
  expectedOutput: 'A list of the eviction bugs',
  acceptance: ['Says whether expired tokens are refreshed', 'Mentions the database timeout'],
};
const answer = (summary: string) => ({ summary, findings: [], recommendations: [] });

test('finds no gap when everything is addressed, in other word forms', () => {
  const summary = 'One bug: entries are evicted early. refreshToken runs on expiry. The DATABASE times out.';
  expect(findGaps(assignment, answer(summary))).toEqual([]);
});

test('names what is not addressed, counting findings and recommendations', () => {
  const finding = {
    path: 'a.ts',
    line: 1,
    quote: 'x',
    message: 'Evicts too early',
    severity: 'error',
  } as const;
  const gaps = findGaps(assignment, {
    summary: 'Done.',
    findings: [finding],
    recommendations: ['Refresh tokens'],
  });
  expect(gaps).toEqual(['Acceptance criterion: Mentions the database timeout']);
});

test('says when a report is about something else', () => {
  const gaps = findGaps(assignment, answer('Bananas ripen quickly.'));
  expect(gaps).toHaveLength(4);
  expect(gaps[0]).toMatch(/shares no key word/);
});

test('asks nothing of a report when only a form, or nothing, was expected', () => {
  expect(findGaps({ description: 'Cache', prompt: 'Look.' }, answer('Fine.'))).toEqual([]);
  const brief = { description: 'Cache', prompt: 'Look.', expectedOutput: 'A short summary' };
  expect(findGaps(brief, answer('The cache is fine.'))).toEqual([]);
});

test('compares text that has no spaces', () => {
  const chinese = { description: '缓存', prompt: '检查缓存', acceptance: ['说明缓存过期', '数据库超时'] };
  expect(findGaps(chinese, answer('缓存会过期。'))).toEqual(['Acceptance criterion: 数据库超时']);
});
