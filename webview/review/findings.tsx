import type { JSX } from 'preact';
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

function Finding({ source, finding }: { source: string; finding: ShownFinding }): JSX.Element {
  const { path, line, quote, message, severity, evidence, key } = finding;
  const [icon, label, meaning] = EVIDENCE[evidence];
  return (
    <li class="note finding">
      <Icon name={SEVERITIES[severity]} />
      <div class="note-body">
        <p>
          <span class="unseen">{severity}: </span>
          <LinkButton label={`${path}:${line}`} action={{ kind: 'openFile', path, line }} />
        </p>
        <Markdown text={message} />
        {quote && <pre class="subject">{quote}</pre>}
        <p class="row-line">
          <span class="grow hint" title={meaning}>
            <Icon name={icon} /> {label}
          </span>
          {evidence !== 'unsupported' && (
            <LinkButton
              label="Fix"
              title="Delegate an edit to this file"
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
        {supported.length > 1 && (
          <LinkButton
            label="Fix All"
            action={{ kind: 'fix', source, findings: supported.map(({ key }) => key) }}
          />
        )}
        <LinkButton label="Export" title="Open as Markdown" action={{ kind: 'exportFindings', source }} />
      </div>
      {supported.length > 0 && (
        <>
          <p class="hint">Each quotation was found in the code. The claims are the agent’s own.</p>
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
