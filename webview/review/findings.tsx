import type { JSX } from 'preact';
import type { Action } from '../../src/panel/protocol/actions';
import type { ShownFinding } from '../../src/panel/protocol/pages';
import { count } from '../../src/contract/wording';
import { Disclosure } from '../parts/disclosure';
import { Icon } from '../parts/icon';
import { Markdown } from '../parts/markdown';
import { NoteView } from '../parts/note';
import { LinkButton } from '../parts/offers';
import { Reproduction, Ruling } from './proof';

const SEVERITIES = {
  error: 'error tone-bad',
  warning: 'warning tone-warning',
  info: 'info tone-busy',
} as const;

const EVIDENCE = {
  confirmed: ['check', 'Quote confirmed', 'The quoted code is there. That does not make the claim true.'],
  moved: [
    'arrow-swap',
    'Quote moved',
    'The quoted code is there, on another line. The line shown is the right one.',
  ],
  unsupported: ['question', 'Unsupported', 'The quoted code was not found in the file.'],
} as const;

const GONE = [
  'history',
  'Your code differs now',
  'Your files no longer match what was reviewed here.',
] as const;
const FIXED = ['git-merge', 'Fix merged', 'The task that was to fix this has been merged.'] as const;
const FIXING = [
  'tools',
  'Fix under way',
  'A task is fixing this, or its result waits to be merged.',
] as const;
const ABSENT = ['check', 'Absence confirmed', 'It is not there. That does not make the claim true.'] as const;

const CHALLENGING = [
  'loading codicon-modifier-spin',
  'Being challenged',
  'A second agent is looking at it.',
] as const;

const STANDINGS = {
  reproduced: ['beaker tone-bad', 'Reproduced', 'Deputy saw its script fail twice on the reviewed code.'],
  upheld: ['law', 'Upheld', 'A second agent saw only the claim, and agrees. That is still an opinion.'],
  refuted: [
    'circle-slash',
    'Refuted',
    'A second agent saw only the claim, and disagrees. That is still an opinion.',
  ],
} as const;

/** The findings that are folded away, by what the summary calls them. */
const FOLDED = {
  dismissed: ['eye-closed', 'Each stays dismissed until its code changes.'],
  refuted: ['circle-slash', 'A second agent found these false. It can be wrong too.'],
  unsupported: ['question', 'The code that these quote is not in the files.'],
} as const;

function foldOf({ evidence, standing, dismissed }: ShownFinding): keyof typeof FOLDED | undefined {
  if (evidence === 'unsupported') return evidence;
  if (standing === 'refuted') return standing;
  return dismissed ? 'dismissed' : undefined;
}

function labelOf(finding: ShownFinding): readonly [icon: string, label: string, meaning: string] {
  const { quote, fix, gone, evidence, standing, challenging } = finding;
  if (fix) return fix.merged ? FIXED : FIXING;
  if (challenging) return CHALLENGING;
  if (standing !== 'unchallenged') return STANDINGS[standing];
  if (gone) return GONE;
  return evidence === 'confirmed' && !quote.trim() ? ABSENT : EVIDENCE[evidence];
}

function isFixable({ evidence, gone, fix, dismissed }: ShownFinding): boolean {
  return evidence !== 'unsupported' && !gone && !fix && !dismissed;
}

function Finding({ source, finding }: { source: string; finding: ShownFinding }): JSX.Element {
  const { path, line, quote, message, severity, evidence, key, fix, gone, carried, dismissed } = finding;
  const [icon, label, meaning] = labelOf(finding);
  const also = [carried && 'carried over', gone && !fix && label !== GONE[1] && GONE[1].toLowerCase()];
  const open: Action =
    evidence === 'unsupported'
      ? { kind: 'openFile', path, line }
      : { kind: 'openFinding', source, finding: key };
  return (
    <li class="note finding">
      <Icon name={fix?.merged ? 'pass tone-good' : SEVERITIES[severity]} />
      <div class="note-body">
        <p>
          <span class="unseen">{severity}: </span>
          <LinkButton label={`${path}:${line}`} action={open} />
        </p>
        <Markdown text={message} />
        {quote && <pre class="subject">{quote}</pre>}
        {finding.absent && <p class="hint">Missing: {finding.absent}</p>}
        <Ruling finding={finding} />
        <Reproduction finding={finding} />
        {fix?.proof && <NoteView note={fix.proof} />}
        <p class="row-line">
          <span class="grow hint" title={meaning}>
            <Icon name={icon} /> {[label, ...also].filter(Boolean).join(', ')}
          </span>
          {fix && (
            <LinkButton label={fix.name} action={{ kind: 'show', page: { kind: 'task', id: fix.id } }} />
          )}
          {isFixable(finding) && (
            <LinkButton
              label="Fix"
              title="Delegate a fix, with a test"
              action={{ kind: 'fix', source, findings: [key] }}
            />
          )}
          {(dismissed || (!foldOf(finding) && !fix)) && (
            <LinkButton
              label={dismissed ? 'Restore' : 'Dismiss'}
              title={dismissed ? undefined : 'Fold it away until its code changes'}
              action={{ kind: 'dismissFinding', source, finding: key, undo: dismissed }}
            />
          )}
        </p>
      </div>
    </li>
  );
}

export function Findings({
  source,
  findings,
}: {
  source: string;
  findings: ShownFinding[];
}): JSX.Element | null {
  if (findings.length === 0) return null;
  const standing = findings.filter((finding) => !foldOf(finding));
  const fixable = standing.filter(isFixable);
  const list = (shown: ShownFinding[]): JSX.Element => (
    <ul class="findings">
      {shown.map((finding) => (
        <Finding key={finding.key} source={source} finding={finding} />
      ))}
    </ul>
  );
  const folded = Object.entries(FOLDED).map(([kind, [icon, hint]]) => {
    const shown = findings.filter((finding) => foldOf(finding) === kind);
    const summary = (
      <>
        <Icon name={icon} />
        <span class="grow">{count(shown.length, `${kind} finding`)}</span>
      </>
    );
    return (
      shown.length > 0 && (
        <Disclosure key={kind} summary={summary}>
          <p class="hint">{hint}</p>
          {list(shown)}
        </Disclosure>
      )
    );
  });
  return (
    <section aria-label="Findings">
      <div class="section-title">
        <h2>{count(standing.length, 'finding')}</h2>
        {fixable.length > 1 && (
          <LinkButton
            label="Fix All"
            action={{ kind: 'fix', source, findings: fixable.map(({ key }) => key) }}
          />
        )}
        <LinkButton label="Export" title="Open as Markdown" action={{ kind: 'exportFindings', source }} />
      </div>
      {standing.length > 0 && (
        <>
          <p class="hint">Each quotation was found in the reviewed code. The claims are the agent’s own.</p>
          {list(standing)}
        </>
      )}
      {folded}
    </section>
  );
}
