import { listed } from '../../contract/wording';
import type { RepoPath } from '../../git/core/ids';
import type { Engine } from '../../tasks/engine';
import type { MergePreview } from '../../tasks/merge/merge-preview';
import { isMergeable } from '../../tasks/state/record';
import type { Verification } from '../../verify/verdict';
import { offer, primary } from '../offers';
import type { Offer } from '../protocol/actions';
import type { Situation } from '../protocol/overview';
import { namesAmong, pathsOf } from './facts';

export interface Decision extends Situation {
  /** Present when a reason would let it merge; it holds the suggested one. */
  override?: string;
  /** Nothing is known for or against it yet. */
  untried?: boolean;
}

const FAILURES = { failed: 'Checks failed', flaky: 'A check is flaky', 'setup-failed': 'Set-up failed' };

const noMerge = (ids: string[], disabled: string): Offer =>
  offer('Merge', { kind: 'merge', ids }, { disabled });
const runAgain = (ids: string[]): Offer => offer('Run Again', { kind: 'verify', ids, again: true });

function sendBack(preview: MergePreview, ids: string[]): Offer[] {
  const label = (id: string): string =>
    preview.tasks.length > 1 ? `Send Failure to ${namesAmong(preview, [id])}` : 'Send Failure Back';
  return (preview.verification?.culprits ?? []).map((id) =>
    offer(label(id), { kind: 'sendFailureBack', id, ids }),
  );
}

function failed(engine: Engine, preview: MergePreview, verification: Verification, ids: string[]): Decision {
  const { result, culprits, alreadyFailing, denial } = verification;
  const all = preview.tasks.map(({ id }) => id);
  const tainted = culprits.flatMap((id) => [id, ...engine.tasks.dependants(id).map((task) => task.id)]);
  const rest = culprits.length > 0 ? all.filter((id) => !tainted.includes(id)) : [];
  const blame = `${namesAmong(preview, culprits)} ${culprits.length > 1 ? 'break them together' : 'broke them'}.`;
  const cause = alreadyFailing ? 'They also fail without these changes.' : culprits.length > 0 && blame;
  const mayLeaveSandbox = denial !== undefined && engine.settings().sandbox !== 'required';
  const [first, ...others] = [
    ...(rest.length > 0 ? [offer('Verify and Merge the Rest', { kind: 'verifyAndMerge', ids: rest })] : []),
    ...sendBack(preview, ids),
    runAgain(ids),
    ...(mayLeaveSandbox
      ? [offer('Run Once Without the Sandbox', { kind: 'verify', ids, unsandboxed: true })]
      : []),
  ];
  return {
    section: 'needs-you',
    tone: result === 'flaky' ? 'warning' : 'bad',
    text: FAILURES[result as keyof typeof FAILURES],
    detail: [cause, denial].filter(Boolean).join(' ') || undefined,
    offers: [{ ...first, primary: true } as Offer, ...others, noMerge(ids, 'Merge needs a pass.')],
    override: alreadyFailing ? 'The checks already fail without these changes.' : '',
  };
}

function rewritten(preview: MergePreview, files: RepoPath[], ids: string[]): Decision {
  return {
    section: 'needs-you',
    tone: 'warning',
    text: 'The checks changed files',
    detail: 'So they have not passed on what would be merged. They changed:',
    items: pathsOf(preview, files),
    offers: [
      primary('Take Changes and Check Again', { kind: 'takeCheckChanges', ids }),
      runAgain(ids),
      noMerge(ids, 'Merge needs a pass.'),
    ],
    override: '',
  };
}

function stale(preview: MergePreview, { result }: Verification, ids: string[]): Decision {
  const elsewhere = preview.standing === 'stale-elsewhere' && result === 'passed';
  const items = pathsOf(preview, preview.changedSince);
  const [failure, ...failures] = result === 'failed' ? sendBack(preview, ids) : [];
  const passed = elsewhere ? 'Checks passed, before edits to other files' : 'The verdict is stale';
  return {
    section: result in FAILURES ? 'needs-you' : 'ready',
    tone: 'warning',
    text: result in FAILURES ? 'The checks failed, and the verdict is stale' : passed,
    detail: items.length > 0 ? 'Changed since:' : 'The checks or the set-up have changed since.',
    items,
    offers: [
      ...(failure ? [{ ...failure, primary: true }, ...failures] : []),
      offer('Verify and Merge', { kind: 'verifyAndMerge', ids }, { primary: !failure }),
      elsewhere
        ? offer('Merge Anyway', { kind: 'merge', ids, anyway: true })
        : noMerge(ids, 'Merge needs a fresh pass.'),
      runAgain(ids),
    ],
    override: elsewhere ? undefined : '',
  };
}

/** A result with no verdict of its own may have been checked among others, and must not read as untried then. */
function unverified(engine: Engine, ids: string[]): Decision {
  const offers = [
    primary('Verify and Merge', { kind: 'verifyAndMerge', ids }),
    offer('Verify', { kind: 'verify', ids }),
    noMerge(ids, 'Merge needs a pass.'),
  ];
  const plain = {
    section: 'ready',
    tone: 'idle',
    offers,
    override: '',
    untried: true,
  } satisfies Partial<Decision>;
  const [id = '', ...more] = ids;
  const shared = more.length === 0 ? engine.gate.lastVerificationWith(id) : undefined;
  const others = shared?.tasks.flatMap((each) => (each !== id && engine.tasks.find(each)) || []) ?? [];
  if (!shared || others.length === 0) return { ...plain, text: 'Not verified yet' };

  const company = `together with ${listed(others.map(({ name }) => name))}`;
  if (shared.result === 'failed' && shared.culprits.includes(id)) {
    const back = primary('Send Failure Back', { kind: 'sendFailureBack', id, ids });
    return {
      section: 'needs-you',
      tone: 'bad',
      text: 'It broke the checks',
      detail: `They ran on it ${company}.`,
      offers: [back, ...offers.map((each) => ({ ...each, primary: false }))],
      override: '',
    };
  }
  if (shared.result !== 'passed' || !others.every(isMergeable))
    return { ...plain, text: 'Not verified on its own' };
  const together = offer('Merge Together…', { kind: 'show', page: { kind: 'merge', ids: shared.tasks } });
  const detail = 'It is not verified on its own.';
  return { ...plain, text: `Passed ${company}`, detail, offers: [...offers, together] };
}

/** For results that apply cleanly. */
export function byVerdict(engine: Engine, preview: MergePreview, ids: string[]): Decision {
  const { verification, standing } = preview;
  const unchecked = standing === 'current' && verification.result === 'no-checks';
  if (engine.settings().verify.commands.length === 0 || unchecked) {
    return {
      section: 'ready',
      tone: 'warning',
      text: 'Not verified: no check applies',
      offers: [noMerge(ids, 'Merge needs a pass, and so a check.')],
      override: '',
      untried: true,
    };
  }
  if (!verification) return unverified(engine, ids);
  if (standing !== 'current') return stale(preview, verification, ids);
  if (verification.rewritten?.length) return rewritten(preview, verification.rewritten, ids);
  if (verification.result !== 'passed') return failed(engine, preview, verification, ids);
  return {
    section: 'ready',
    tone: 'good',
    text: 'Checks passed',
    offers: [
      primary('Merge', { kind: 'merge', ids }),
      offer('Merge and Commit', { kind: 'merge', ids, commit: true }),
      runAgain(ids),
    ],
  };
}
