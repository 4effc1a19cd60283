import { DeputyError } from '../../contract/errors';
import type { ReviewRequest } from '../../contract/review';
import type { Finding } from '../../contract/task';
import { count } from '../../contract/wording';
import { fixNamed } from '../../review/fix';
import { findingsMarkdown } from '../../review/markdown';
import { prepareReview } from '../../review/prepare';
import { startReview, toReview, waitForReview } from '../../review/review';
import type { Answer, GlobalOptions } from '../answer';
import { inFolder } from '../folder';
import { reviewText } from '../print/findings';
import { sarifOf } from '../print/sarif';
import { withSession } from '../session';
import { plain } from '../terminal/text';
import { answerWhenEnded } from './tasks';

const WORST_FIRST = ['error', 'warning', 'info'];

interface ReviewOptions extends GlobalOptions {
  staged?: boolean;
  branch?: boolean;
  ref?: string;
  base?: string;
  focus?: string;
  challenge?: boolean;
  fresh?: boolean;
  format?: 'text' | 'markdown' | 'sarif';
  failOn?: Finding['severity'];
}

function targetOf(paths: string[], { staged, branch, ref, base }: ReviewOptions): ReviewRequest['target'] {
  if (paths.length > 0 && (staged || branch || ref !== undefined)) {
    throw new DeputyError(
      'invalid-request',
      'Name paths, or give --staged, --branch or --ref, but not both.',
    );
  }
  if (paths.length > 0) return { paths };
  if (ref !== undefined) return { ref };
  if (staged) return 'staged';
  return branch || base !== undefined ? 'branch' : 'uncommitted';
}

export function review(paths: string[], options: ReviewOptions): Promise<Answer> {
  const { base, focus, model, challenge, fresh, format = 'text', failOn } = options;
  return withSession(options, async ({ engine, signal }) => {
    const target = targetOf(
      paths.map((path) => inFolder(engine.folder, path)),
      options,
    );
    const prepared = await prepareReview(engine, { target, base, focus, model, challenge, fresh });
    signal.throwIfAborted();
    const outcome = await waitForReview(engine, await startReview(engine, prepared));
    const json = toReview(outcome);
    const fails = ({ severity }: Finding): boolean =>
      failOn !== undefined && WORST_FIRST.indexOf(severity) <= WORST_FIRST.indexOf(failOn);
    return {
      json,
      text: (colours) =>
        ({
          text: () => reviewText(outcome, colours),
          markdown: () => plain(findingsMarkdown(outcome)),
          sarif: () => JSON.stringify(sarifOf(json, engine.repository.prefix), undefined, 2),
        })[format](),
      // A reviewer that failed has found nothing, which must not pass for a clean review.
      exit: outcome.findings.some(fails) || json.notReviewed.length > 0 ? 'bad' : 'good',
    };
  });
}

export function fix(source: string, findings: string[], options: GlobalOptions): Promise<Answer> {
  return withSession(options, async (session) => {
    const ids = findings.length > 0 ? findings : undefined;
    return answerWhenEnded(session, await fixNamed(session.engine, source, ids, { model: options.model }));
  });
}

export function dismiss(
  source: string,
  findings: string[],
  options: GlobalOptions & { undo?: boolean },
): Promise<Answer> {
  return withSession(options, async ({ api }) => {
    const json = await api.dismiss(source, findings, { undo: options.undo });
    const done = options.undo ? 'Restored' : 'Dismissed';
    return { json, text: () => `${done} ${count(new Set(findings).size, 'finding')}.` };
  });
}
