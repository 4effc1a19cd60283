import type { RepoPath } from '../../git/core/ids';
import { removeStep, restoreStep } from '../../planning/drafts';
import { approvePlan, completeStep, dismissPlan, draftPlan, reopenPlan } from '../../planning/plans';
import { challengeReview } from '../../review/challenge';
import { dismissFindings } from '../../review/dismiss';
import { fixNamed } from '../../review/fix';
import { reviewAgain } from '../../review/review';
import { Scope } from '../../scope/scope';
import type { Engine } from '../../tasks/engine';
import { holdsScope } from '../../tasks/state/record';
import type { Desk } from '../desk';
import { exportMarkdown } from '../export/markdown';
import { openFinding } from '../findings';
import type { Action } from '../protocol/actions';
import type { Reply } from '../protocol/messages';
import { competeDraft, costOfDraft } from '../rivals/actions';
import { delegateDraft, followUp, previewDraft } from './compose';
import { openConflict, settleConflict } from './conflicts';
import { adoptChecks, cleanUp, discard, merge, undoMerge } from './merging';
import { saveStep } from './planning';

const BACKED_OUT: Reply = { refused: true };

const STARTS_WORK = ['delegate', 'compete', 'plan', 'fix', 'challenge', 'reviewAgain', 'approvePlan'];

const done = async (work: unknown): Promise<Reply> => (await work, {});
const opening = async (kind: 'task' | 'group', made: Promise<{ id: string }>): Promise<Reply> => ({
  page: { kind, id: (await made).id },
});

/** Work that has begun goes on in its worktree, and otherwise in the user's own files. */
async function takeOver(engine: Engine, desk: Desk, id: string): Promise<void> {
  const task = await engine.tasks.resolve(id);
  if (holdsScope(task))
    return desk.perform({ kind: 'taskCommand', command: 'openWorktreeWindow', id }, engine);
  const [first] = await Scope.parse(task.scope).filter((await engine.estimates.files()) as RepoPath[]);
  await engine.gate.discard(id);
  if (first) await desk.openFile(engine, first);
}

/** Nothing if any of the work falls to the default model. */
function modelNamedBy(action: Action): string | undefined {
  if (action.kind === 'delegate') return action.model;
  if (action.kind !== 'compete') return undefined;
  const models = action.rivals.map(({ model = action.model }) => model);
  return models.includes(undefined) ? undefined : models[0];
}

/** Does what a button or a palette command asks, in one folder. A refusal is thrown. */
export async function perform(engine: Engine, desk: Desk, action: Action): Promise<Reply> {
  const model = modelNamedBy(action);
  if (STARTS_WORK.includes(action.kind) && !(await desk.readyToDelegate(engine, { model })))
    return BACKED_OUT;

  switch (action.kind) {
    case 'preview':
      return { preview: await previewDraft(engine, action, desk.activeFile(engine)) };
    case 'delegate':
      return done(delegateDraft(engine, action));
    case 'costOfAttempts':
      return { note: await costOfDraft(engine, action) };
    case 'compete':
      return competeDraft(engine, action);
    case 'rank':
      return done(engine.rivals.rank(action.ids, { interactive: true }));
    case 'answer':
      return done(engine.questions.answer(action.question, action.answer));
    case 'followUp':
      return opening('task', followUp(engine, action));
    case 'send':
      await engine.runs.send(action.id, action.prompt);
      return { note: { tone: 'good', text: 'Sent. It reads this before its next round.' } };
    case 'resume':
    case 'redo':
      return opening('task', engine.runs[action.kind](action.id));
    case 'sendFailureBack':
      return opening('task', engine.gate.sendFailureBack(action.id, action.ids));
    case 'stop':
      return done(engine.runs.cancel(action.id));

    case 'continueSpending':
      return done(engine.traffic.resume());
    case 'split': {
      const { prompt } = (await engine.tasks.resolve(action.id)).request;
      const objective = `${prompt}\n\nAs one task this ran out of time. Split it into smaller steps.`;
      return opening('group', draftPlan(engine, objective, { alwaysSplit: true }));
    }
    case 'takeOver':
      return done(takeOver(engine, desk, action.id));
    case 'discard':
      return discard(engine, action.id, action.confirmed);
    case 'restore':
      return opening('task', engine.gate.restore(action.id));
    case 'cleanUp':
      return cleanUp(engine);
    case 'verify':
      return done(
        engine.gate.verify(action.ids, {
          again: action.again,
          unsandboxed: action.unsandboxed,
          interactive: true,
        }),
      );
    case 'stopChecks':
      return done(engine.gate.stopChecks(action.ids));
    case 'merge':
    case 'verifyAndMerge':
      return merge(engine, desk, action);
    case 'takeCheckChanges':
    case 'followRename':
      return done(engine.gate[action.kind](action.ids));
    case 'settleDeletions':
      return done(engine.gate.settleDeletions(action.id, action.choice));
    case 'openConflict':
      return openConflict(engine, desk, action.ids);
    case 'settleConflict':
      return settleConflict(engine, desk, action);
    case 'undoMerge':
      return undoMerge(engine);
    case 'adoptChecks':
      return adoptChecks(engine, desk);
    case 'plan':
      return opening('group', draftPlan(engine, action.objective));
    case 'saveStep':
      return done(saveStep(engine, action.group, action.step));
    case 'removeStep':
      return done(removeStep(engine, action.group, action.step));
    case 'approvePlan':
      return done(approvePlan(engine, action.group));
    case 'dismissPlan':
      return done(dismissPlan(engine, action.group));
    case 'completeStep':
      return done(completeStep(engine, action.group, action.step, action.answer));
    case 'offerCommand':
      return done(desk.offerStep(action.group, action.step));
    case 'fix':
      return opening('task', fixNamed(engine, action.source, action.findings, action));
    case 'dismissFinding':
      return done(dismissFindings(engine, action.source, [action.finding], action));
    case 'challenge':
      return done(challengeReview(engine, action.group));
    case 'reviewAgain':
      return opening('group', reviewAgain(engine, action.group, action.fresh));
    case 'openFinding':
      return done(openFinding(engine, desk, action));
    case 'reopenPlan':
      return done(reopenPlan(engine, action.group));
    case 'restoreStep':
      return done(restoreStep(engine, action.group));
    case 'exportFindings':
      return done(desk.exportFindings(action.source));
    case 'export': {
      const text = await exportMarkdown(engine, action.id);
      await desk.perform({ kind: action.copy ? 'copy' : 'showMarkdown', text }, engine);
      return action.copy ? { note: { tone: 'good', text: 'Copied as Markdown.' } } : {};
    }
    case 'messagePeer': {
      const agent = engine.peers.list().find(({ id }) => id === action.id)?.agent ?? action.id;
      return { page: { kind: 'peer', id: (await engine.peers.send({ agent, text: action.text })).peer } };
    }
    case 'openFile':
      return done(desk.openFile(engine, action.path, action.line));
    case 'windowCommand':
    case 'taskCommand':
    case 'openDiff':
    case 'openChanges':
    case 'openComparison':
    case 'copy':
    case 'showMarkdown':
      return done(desk.perform(action, engine));
    case 'show':
      return { page: action.page };
    case 'loadOlder':
    case 'find':
    case 'retry':
      return {};
  }
}
