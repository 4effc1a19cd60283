import type { JSX } from 'preact';
import { describeRun, REPRODUCTION_CAVEAT } from '../../src/contract/reproduction';
import type { ShownFinding } from '../../src/panel/protocol/pages';
import { Disclosure } from '../parts/disclosure';
import { Icon } from '../parts/icon';
import { Markdown } from '../parts/markdown';
import { LinkButton } from '../parts/offers';
import { Output } from '../parts/output';

/** The script, and what it printed when Deputy ran it. */
export function Reproduction({ finding }: { finding: ShownFinding }): JSX.Element | null {
  const { reproduction, run, standing } = finding;
  if (!reproduction) return null;
  const isReproduced = standing === 'reproduced';
  const summary = (
    <>
      <Icon name="terminal" />
      <span class="grow">{isReproduced ? 'Its script and output' : 'Its script reproduces nothing'}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <div class="stack">
        <p class="hint">{isReproduced ? REPRODUCTION_CAVEAT : describeRun(run)}</p>
        {reproduction.files.map(({ path, content }, index) => (
          <div key={index}>
            <p class="hint">{path}</p>
            <Output text={content} label={path} />
          </div>
        ))}
        <pre class="subject">{reproduction.command}</pre>
        {run?.output && <Output text={run.output} label="Its output" failed={run.result !== 'passed'} />}
      </div>
    </Disclosure>
  );
}

/** What the second agent said. A refutation is shown with the line that it rests on. */
export function Ruling({ finding: { ruling } }: { finding: ShownFinding }): JSX.Element | null {
  if (!ruling) return null;
  const { holds, reason, path, line, quote } = ruling;
  return (
    <div class="ruling">
      <p class="hint">
        {holds ? 'A second agent agrees' : 'A second agent refutes it'}, at{' '}
        <LinkButton label={`${path}:${line}`} action={{ kind: 'openFile', path, line }} />
      </p>
      <Markdown text={reason} />
      {!holds && quote && <pre class="subject">{quote}</pre>}
    </div>
  );
}
