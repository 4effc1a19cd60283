import type { Review, ReviewRequest } from '../../src/contract/review';
import { runReview } from '../../src/review/review';
import { openWindow } from '../support/engine';
import type { WindowOptions } from '../support/engine';
import { report } from '../support/scripted-model';
import type { Script } from '../support/scripted-model';

export const BROKEN = 'exports.add = (a, b) => a - b;\n';
export const MENDED = BROKEN.replace('-', '+');
export const CHECK = "require('assert').equal(require('./add.js').add(1, 2), 3);\n";

export const script = (content = CHECK, path = 'repro.js') => ({
  files: [{ path, content }],
  command: `node ${path}`,
});

export const claim = (message: string, more: object = {}) => ({
  path: 'add.js',
  line: 1,
  quote: 'exports.add',
  severity: 'error',
  message,
  ...more,
});

export const finding =
  (...findings: object[]): Script =>
  () =>
    report('Seen.', { findings });

export const standings = ({ findings }: Review) =>
  findings.map(({ message, standing, dismissed }) => `${message}: ${dismissed ? 'dismissed' : standing}`);

export async function openShop(options: WindowOptions) {
  const w = await openWindow({ files: { 'add.js': BROKEN }, ...options });
  const review = (more: Partial<ReviewRequest> = {}) =>
    runReview(w.engine, { target: { paths: ['.'] }, ...more });
  return { ...w, review };
}
