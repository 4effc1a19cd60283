import { randomUUID } from 'node:crypto';
import { DeputyError, messageOf } from '../contract/errors';
import type { ReviewGroup } from '../contract/group';
import { LIMITS } from '../contract/limits';
import type { TaskRequest } from '../contract/task';
import { count, label } from '../contract/wording';
import type { Snapshot } from '../git/snapshots/snapshot';
import { chooseModel } from '../models/choose-model';
import type { Engine } from '../tasks/engine';
import { frameUntrusted } from '../workers/framing';
import { compare } from './comparison';
import type { ChangesTarget } from './comparison';
import { divide } from './divide';
import type { Part } from './divide';
import { changedMaterial, fileMaterial, PAST_LIMIT } from './material';
import type { LineRange, Material } from './material';

const REVIEWER = 'reviewer';

/** Paths are relative to the workspace folder, and lines count from 1. */
export type ReviewTarget =
  ChangesTarget | { kind: 'files'; paths: string[] } | ({ kind: 'selection'; path: string } & LineRange);

/** A review that has been divided but not started, so that its cost can be shown first. */
export interface PreparedReview {
  subject: string;
  baseBranch?: string;
  snapshot: Snapshot;
  parts: { files: string[]; request: TaskRequest }[];
  files: string[];
  skipped: Material['skipped'];
  unread: Material['unread'];
  mostRequests: number;
}

type Source = Pick<PreparedReview, 'subject' | 'baseBranch' | 'snapshot'> & { material: Material };

async function sourceOf(engine: Engine, target: ReviewTarget): Promise<Source> {
  const { repository } = engine;
  if (target.kind !== 'files' && target.kind !== 'selection') {
    const comparison = await compare(engine, target);
    return { ...comparison, material: await changedMaterial(repository, comparison) };
  }
  const snapshot = await engine.snapshots.take();
  if (target.kind === 'selection') {
    const subject = `${target.path}:${target.first}-${target.last}`;
    return { subject, snapshot, material: await fileMaterial(repository, snapshot, [target.path], target) };
  }
  const subject =
    target.paths.length === 1 ? target.paths[0] || 'every file' : count(target.paths.length, 'path');
  return { subject, snapshot, material: await fileMaterial(repository, snapshot, target.paths) };
}

/** A part takes about a quarter of the model's context, which leaves room to read around it. */
async function partSize(engine: Engine): Promise<number> {
  const preferred = (await engine.catalog.current()).get(REVIEWER)?.models;
  const { model } = await chooseModel(engine.models, { preferred, configured: engine.settings().model });
  return Math.min(LIMITS.reviewPartCharacters, model.maxInputTokens);
}

function requestFor(subject: string, part: Part, position: string, focus: string): TaskRequest {
  const paragraphs = [
    `Review ${subject}. Look for defects: wrong behaviour, unhandled input, security holes, races, and callers or tests that no longer fit. Leave matters of taste alone.`,
    focus && `The user asks you to pay attention to this: ${focus}`,
    position && 'Other reviewers have the other parts, so report only on what is below.',
    'Read the surrounding code where you need it. Below, "@@ +N" gives the number of the next line, and the first character of a line marks it as added (+), removed (-) or unchanged.',
    'Give each defect as a finding that quotes a line as it stands in the file now, without that mark. For removed code, quote a line beside it or one that relied on it. If you find nothing, say so. If you could not look at everything below, report "partial".',
    frameUntrusted('The code to review', part.text),
  ];
  return {
    description: label(`Review ${position || subject}`),
    prompt: paragraphs.filter(Boolean).join('\n\n'),
    agent: REVIEWER,
  };
}

/** Starts nothing. A review with no parts has nothing to look at. */
export async function prepareReview(
  engine: Engine,
  target: ReviewTarget,
  focus = '',
): Promise<PreparedReview> {
  const [{ subject, baseBranch, snapshot, material }, size] = await Promise.all([
    sourceOf(engine, target),
    partSize(engine),
  ]);
  const divided = divide(material.excerpts, size);
  const kept = divided.slice(0, LIMITS.reviewers);
  const overflow = new Set(divided.slice(LIMITS.reviewers).flatMap((part) => part.files));
  const parts = kept.map((part, index) => {
    const position = kept.length > 1 ? `part ${index + 1} of ${kept.length}` : '';
    return { files: part.files, request: requestFor(subject, part, position, focus.trim()) };
  });
  return {
    subject,
    baseBranch,
    snapshot,
    parts,
    files: [...new Set(kept.flatMap((part) => part.files))],
    skipped: material.skipped,
    unread: [...material.unread, ...[...overflow].map((path) => ({ path, reason: PAST_LIMIT }))],
    mostRequests: await engine.estimates.mostRequests(parts.map((part) => part.request)),
  };
}

export function describeCost({ files, parts, mostRequests }: PreparedReview): string {
  return `${count(files.length, 'file')}, ${count(parts.length, 'reviewer')}, at most ${count(mostRequests, 'model request')}`;
}

export function whyEmpty({ subject, skipped, unread }: PreparedReview): string {
  const left = [...skipped, ...unread].map(({ path, reason }) => `${path} (${reason})`);
  const detail = left.length > 0 ? ` Left out: ${label(left.join(', '))}` : '';
  return `There is nothing to review in ${subject}.${detail}`;
}

export async function startReview(engine: Engine, prepared: PreparedReview): Promise<ReviewGroup> {
  const { subject, baseBranch, snapshot, skipped, unread } = prepared;
  if (prepared.parts.length === 0) throw new DeputyError('invalid-request', whyEmpty(prepared));
  const id = `review-${randomUUID()}`;
  const createdAt = Date.now();
  const refusals: unknown[] = [];
  const parts: ReviewGroup['parts'] = await Promise.all(
    prepared.parts.map(async ({ files, request }) => {
      try {
        return {
          files,
          task: (await engine.runs.delegate(request, { origin: 'review', group: id, snapshot })).id,
        };
      } catch (error) {
        refusals.push(error);
        return { files, problem: messageOf(error) };
      }
    }),
  );
  if (refusals.length === parts.length) throw refusals[0];
  for (const problem of new Set(unread.map((each) => each.reason))) {
    parts.push({ problem, files: unread.filter((each) => each.reason === problem).map((each) => each.path) });
  }
  const title = label(`Review of ${subject}`);
  const group: ReviewGroup = { kind: 'review', id, title, createdAt, subject, baseBranch, parts, skipped };
  await engine.groups.save(group);
  return group;
}
