import type { Engine } from '../../tasks/engine';
import type { CheckRun } from '../../tasks/merge/checks';
import type { MergePreview } from '../../tasks/merge/merge-preview';
import { offer, primary } from '../offers';
import type { Offer } from '../protocol/actions';
import type { Situation } from '../protocol/overview';
import { namesAmong, onBranch } from './facts';
import { blocked, heldUp } from './obstacles';
import type { Outlook } from './outlooks';
import { byVerdict } from './verdicts';
import type { Decision } from './verdicts';

export const READING = 'Reading your files';

export function runOf(engine: Engine, ids: string[]): CheckRun | undefined {
  return engine.gate.checkRuns().find(({ tasks }) => ids.every((id) => tasks.includes(id)));
}

function whileChecking(engine: Engine, run: CheckRun, ids: string[]): Situation {
  const stop = offer('Stop Checks', { kind: 'stopChecks', ids });
  const failed = run.checks.find(({ exitCode }) => exitCode);
  if (failed) {
    // Among several tasks, the one to blame is not known yet.
    const alone = run.tasks.length === 1 ? run.tasks : [];
    const back = alone.map((id) => primary('Send Failure Back', { kind: 'sendFailureBack', id, ids }));
    return {
      section: 'needs-you',
      tone: 'bad',
      text: 'A check has failed',
      detail: run.phase,
      offers: [...back, stop],
    };
  }
  const offers = [primary('Verify and Merge', { kind: 'verifyAndMerge', ids }), stop];
  const asking = engine.questions.pending().some(({ tasks }) => tasks.some((id) => run.tasks.includes(id)));
  if (asking) return { section: 'needs-you', tone: 'asking', text: 'Waiting for your answer', offers };
  return { section: 'ready', tone: 'busy', text: 'Running the checks', detail: run.phase, offers };
}

/** Fits the buttons that write to the user's files to whatever else the gate will ask for. */
function guarded(decision: Decision, preview: MergePreview): Decision {
  const { unsaved, unvalidated, branch } = preview;
  const unapproved = unvalidated.length > 0;
  const obstacle = unsaved.length > 0 ? 'An editor has unsaved changes.' : undefined;
  const disabled = unapproved ? "Merge needs a second agent's approval." : obstacle;
  const offers = decision.offers.map((each): Offer => {
    const { action, label } = each;
    if (each.disabled || (action.kind !== 'merge' && action.kind !== 'verifyAndMerge')) return each;
    const confirmed = branch ? { ...action, confirmBranch: true } : action;
    return { ...each, disabled, label: label + onBranch(preview), action: confirmed };
  });
  if (!unapproved) return { ...decision, offers };
  const text = `${namesAmong(preview, unvalidated)} lacks a second agent's approval`;
  const lacking = decision.section === 'ready' && ({ section: 'needs-you', tone: 'bad', text } as const);
  return { ...decision, ...lacking, offers, override: decision.override ?? '' };
}

function decisionOn(engine: Engine, ids: string[], outlook: Outlook | undefined): Decision {
  const held = heldUp(engine, ids);
  if (held) return held;
  if (outlook === undefined)
    return { section: 'ready', tone: 'busy', text: READING, offers: [], untried: true };
  if (typeof outlook === 'string') {
    return {
      section: 'needs-you',
      tone: 'warning',
      text: 'It cannot merge now',
      detail: outlook,
      offers: [],
    };
  }
  return guarded(blocked(outlook, ids) ?? byVerdict(engine, outlook, ids), outlook);
}

/** Where some results stand on their way to the user's files. The gate decides again when a button is pressed. */
export function decide(engine: Engine, ids: string[], outlook: Outlook | undefined): Decision {
  const run = runOf(engine, ids);
  if (run) return whileChecking(engine, run, ids);
  const decision = decisionOn(engine, ids, outlook);
  const [id, ...others] = ids;
  if (!id || others.length > 0 || decision.text === READING) return decision;
  const discard = offer('Discard', { kind: 'discard', id }, { primary: decision.offers.length === 0 });
  return { ...decision, offers: [...decision.offers, discard] };
}
