import type { Engine } from '../../tasks/engine';
import type { MergePreview } from '../../tasks/merge/merge-preview';
import type { Verification } from '../../verify/verdict';
import { offer, onTask, primary } from '../offers';
import type { Offer } from '../protocol/actions';
import type { MergeStep } from '../protocol/pages';
import { namesAmong, pathsOf } from './facts';

export type Decision = Pick<MergeStep, 'headline' | 'offers' | 'override'>;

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

function blocked(
  preview: MergePreview,
  { kind, id, files }: NonNullable<MergePreview['obstacle']>,
  ids: string[],
): Decision {
  const name = namesAmong(preview, [id]);
  const text =
    kind === 'conflict' ? `${name} conflicts with your edits` : `${name} changes files outside its scope`;
  return {
    headline: { tone: 'bad', text, detail: 'Nothing has been written.', items: pathsOf(preview, files) },
    offers: [
      primary('Redo on Present Files', { kind: 'redo', id }),
      offer('Open Worktree', onTask('openWorktreeTerminal', id)),
      noMerge(ids, 'It cannot merge until that is mended.'),
    ],
  };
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
    headline: {
      tone: result === 'flaky' ? 'warning' : 'bad',
      text: FAILURES[result as keyof typeof FAILURES],
      detail: [cause, denial].filter(Boolean).join(' ') || undefined,
    },
    offers: [{ ...first, primary: true } as Offer, ...others, noMerge(ids, 'Merge needs a pass.')],
    override: alreadyFailing ? 'The checks already fail without these changes.' : '',
  };
}

function stale(preview: MergePreview, ids: string[]): Decision {
  const elsewhere = preview.standing === 'stale-elsewhere' && preview.verification.result === 'passed';
  const items = pathsOf(preview, preview.changedSince);
  const changed = elsewhere ? 'They passed, and only other files have changed since:' : 'Changed since:';
  const [failure, ...failures] = preview.verification?.result === 'failed' ? sendBack(preview, ids) : [];
  return {
    headline: {
      tone: 'warning',
      text: failure ? 'The checks failed, and the verdict is stale' : 'The verdict is stale',
      detail: items.length > 0 ? changed : 'The checks or the set-up have changed since.',
      items,
    },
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

function byVerdict(engine: Engine, preview: MergePreview, ids: string[]): Decision {
  const { verification, standing } = preview;
  if (
    engine.settings().verify.commands.length === 0 ||
    (standing === 'current' && verification.result === 'no-checks')
  ) {
    return {
      headline: { tone: 'warning', text: 'Not verified: no check applies' },
      offers: [noMerge(ids, 'Merge needs a pass, and so a check.')],
      override: '',
    };
  }
  if (!verification) {
    return {
      headline: { tone: 'idle', text: 'Not verified yet' },
      offers: [
        primary('Verify and Merge', { kind: 'verifyAndMerge', ids }),
        offer('Verify', { kind: 'verify', ids }),
        noMerge(ids, 'Merge needs a pass.'),
      ],
      override: '',
    };
  }
  if (standing !== 'current') return stale(preview, ids);
  if (verification.result !== 'passed') return failed(engine, preview, verification, ids);
  return {
    headline: { tone: 'good', text: 'Checks passed' },
    offers: [
      primary('Merge', { kind: 'merge', ids }),
      offer('Merge and Commit', { kind: 'merge', ids, commit: true }),
      runAgain(ids),
    ],
  };
}

/** Which buttons to show. The engine's gate decides again when one is pressed. */
export function decide(engine: Engine, preview: MergePreview, ids: string[]): Decision {
  if (preview.obstacle) return blocked(preview, preview.obstacle, ids);
  const decision = byVerdict(engine, preview, ids);
  const unvalidated = preview.unvalidated.length > 0;
  const obstacle =
    preview.unsaved.length > 0
      ? 'Save or revert the unsaved editor first.'
      : unvalidated && "Merge needs a second agent's approval.";
  if (!obstacle) return decision;
  const lands = ({ action }: Offer): boolean => action.kind === 'merge' || action.kind === 'verifyAndMerge';
  return {
    ...decision,
    offers: decision.offers.map((each) => (lands(each) ? { ...each, disabled: obstacle } : each)),
    override: unvalidated ? (decision.override ?? '') : decision.override,
  };
}
