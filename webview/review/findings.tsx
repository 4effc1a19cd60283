import type { JSX } from 'preact';
import type { Action } from '../../src/panel/protocol/actions';
import type { ShownFinding } from '../../src/panel/protocol/pages';
import { count } from '../../src/contract/wording';
import { Disclosure } from '../parts/disclosure';
import { Icon } from '../parts/icon';
import { Markdown } from '../parts/markdown';
import { LinkButton } from '../parts/offers';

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

function standingOf({
  quote,
  fix,
  gone,
  evidence,
}: ShownFinding): readonly [icon: string, label: string, meaning: string] {
  if (fix) return fix.merged ? FIXED : FIXING;
  if (gone) return GONE;
  return evidence === 'confirmed' && !quote.trim() ? ABSENT : EVIDENCE[evidence];
}

function isFixable({ evidence, gone, fix }: ShownFinding): boolean {
  return evidence !== 'unsupported' && !gone && !fix;
}

function Finding({ source, finding }: { source: string; finding: ShownFinding }): JSX.Element {
  const { path, line, quote, message, severity, evidence, key, fix } = finding;
  const [icon, label, meaning] = standingOf(finding);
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
        <p class="row-line">
          <span class="grow hint" title={meaning}>
            <Icon name={icon} /> {label}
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
  const supported = findings.filter((finding) => finding.evidence !== 'unsupported');
  const unsupported = findings.filter((finding) => finding.evidence === 'unsupported');
  const fixable = findings.filter(isFixable);
  const list = (shown: ShownFinding[]): JSX.Element => (
    <ul class="findings">
      {shown.map((finding) => (
        <Finding key={finding.key} source={source} finding={finding} />
      ))}
    </ul>
  );
  const apart = (
    <>
      <Icon name="question" />
      <span class="grow">{count(unsupported.length, 'unsupported finding')}</span>
    </>
  );
  return (
    <section aria-label="Findings">
      <div class="section-title">
        <h2>{count(supported.length, 'finding')}</h2>
        {fixable.length > 1 && (
          <LinkButton
            label="Fix All"
            action={{ kind: 'fix', source, findings: fixable.map(({ key }) => key) }}
          />
        )}
        <LinkButton label="Export" title="Open as Markdown" action={{ kind: 'exportFindings', source }} />
      </div>
      {supported.length > 0 && (
        <>
          <p class="hint">Each quotation was found in the reviewed code. The claims are the agent’s own.</p>
          {list(supported)}
        </>
      )}
      {unsupported.length > 0 && (
        <Disclosure summary={apart}>
          <p class="hint">The code that these quote is not in the files.</p>
          {list(unsupported)}
        </Disclosure>
      )}
    </section>
  );
}
