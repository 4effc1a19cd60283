import { count } from '../../contract/wording';
import { patchBetween } from '../../git/core/changes';
import { reviewOutcome } from '../../review/outcome';
import { toReview } from '../../review/review';
import { toTask } from '../../tasks/state/record';
import { toVerdict } from '../../verify/verdict';
import type { Answer, GlobalOptions } from '../answer';
import { diffText } from '../print/diff';
import { reviewText } from '../print/findings';
import { taskText } from '../print/task';
import { verdictText } from '../print/verdict';
import { withSession } from '../session';
import { oneLine, paragraphs, plain } from '../terminal/text';
import { planAnswer } from './plan';

function filesText(done: string, files: string[]): string {
  return [`${done} ${count(files.length, 'file')}.`, ...files.map((file) => `  ${oneLine(file)}`)].join('\n');
}

export function show(id: string, options: GlobalOptions): Promise<Answer> {
  return withSession({ ...options, onlyLooks: true }, async ({ engine }) => {
    if (!engine.tasks.find(id)) await engine.tasks.loadHistory();
    const group = engine.groups.find(id);
    if (group?.kind === 'plan') return planAnswer(engine, group);
    if (group?.kind === 'review') {
      const outcome = reviewOutcome(engine, group);
      return { json: toReview(outcome), text: (colours) => reviewText(outcome, colours) };
    }
    const task = await engine.tasks.resolve(id);
    return { json: toTask(task), text: await taskText(engine, task) };
  });
}

export function diff(id: string, options: GlobalOptions): Promise<Answer> {
  return withSession({ ...options, onlyLooks: true }, async ({ engine, display }) => {
    const { name, base, result } = await engine.tasks.resolve(id);
    const patch =
      base && result?.changes.length ? await patchBetween(engine.repository, base, result.commit) : '';
    if (!patch) display.say(`${name} has no changes to show.`);
    // In a pipe the patch stays as git wrote it, so that it can be applied.
    return { json: { patch }, text: (colours) => (process.stdout.isTTY ? diffText(patch, colours) : patch) };
  });
}

export function verify(ids: string[], options: GlobalOptions & { tests?: boolean }): Promise<Answer> {
  return withSession(options, async ({ engine, display }) => {
    const first = await engine.gate.verify(ids, { interactive: true, bare: options.tests === false });
    if (first.result === 'passed' && engine.gate.isExamining(first.tasks))
      display.say('The checks passed, and it can be merged. Running its tests and its code apart.');
    const verification = await engine.gate.informed(first);
    return {
      json: toVerdict(verification),
      text: (colours) => verdictText(engine, verification, colours),
      exit: verification.result === 'passed' ? 'good' : 'bad',
    };
  });
}

export function merge(
  ids: string[],
  options: GlobalOptions & { commit?: boolean; confirmBranch?: boolean; override?: string },
): Promise<Answer> {
  const { commit, confirmBranch, override } = options;
  return withSession(options, async ({ api }) => {
    const merged = await api.merge(ids, { commit, confirmBranch, override });
    const { files, commits, warnings } = merged;
    return {
      json: merged,
      text: (colours) =>
        paragraphs(
          filesText('Merged', files),
          commits.length > 0 && `Committed as ${commits.map((each) => each.slice(0, 10)).join(', ')}.`,
          ...warnings.map((warning) => colours.yellow(plain(warning))),
        ),
      exit: commit && files.length > 0 && commits.length === 0 ? 'bad' : 'good',
    };
  });
}

export function undo(options: GlobalOptions): Promise<Answer> {
  return withSession(options, async ({ api }) => {
    const undone = await api.undoMerge();
    return {
      json: undone,
      text: (colours) =>
        paragraphs(
          filesText('Undid the merge in', undone.files),
          ...undone.warnings.map((warning) => colours.yellow(plain(warning))),
        ),
    };
  });
}

export function discard(id: string, options: GlobalOptions): Promise<Answer> {
  return withSession(options, async ({ engine, api }) => {
    const { name } = await engine.tasks.resolve(id);
    return {
      json: await api.discard(id),
      text: () => `Discarded ${name}. To bring it back: deputy restore ${name}`,
    };
  });
}

export function restore(id: string, options: GlobalOptions): Promise<Answer> {
  return withSession(options, async ({ engine }) => {
    const task = await engine.gate.restore(id);
    return { json: toTask(task), text: await taskText(engine, task) };
  });
}
