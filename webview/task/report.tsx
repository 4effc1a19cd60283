import type { JSX } from 'preact';
import type { TaskPage } from '../../src/panel/protocol/pages';
import { count } from '../../src/contract/wording';
import { CopyButton } from '../parts/copy';
import { Disclosure } from '../parts/disclosure';
import { Icon } from '../parts/icon';
import { Markdown } from '../parts/markdown';
import { Items, NoteView } from '../parts/note';

export function Report({ report }: { report: NonNullable<TaskPage['report']> }): JSX.Element {
  const { summary, confidence, recommendations, gaps } = report;
  return (
    <section class="report">
      <div class="section-title">
        <h2>Its report</h2>
        {confidence !== undefined && (
          <span class="hint" title="The agent's own estimate">
            {Math.round(confidence * 100)}% confident
          </span>
        )}
        <CopyButton label="Copy the Report" text={summary} />
      </div>
      <Markdown text={summary} />
      {recommendations.length > 0 && (
        <Markdown text={['**It recommends**', ...recommendations.map((text) => `- ${text}`)].join('\n')} />
      )}
      {gaps.length > 0 && (
        <NoteView
          note={{ tone: 'warning', text: 'The report may be incomplete.', detail: gaps.join('\n') }}
        />
      )}
    </section>
  );
}

/** What the tools recorded, to set beside what the report claims. */
export function Activity({
  activity,
  changed,
}: {
  activity: NonNullable<TaskPage['activity']>;
  changed: number;
}): JSX.Element {
  const { given, read, searched, ran, fetched } = activity;
  const parts = [
    `Read ${count(new Set([...given, ...read]).size, 'file')}`,
    `ran ${count(ran.length, 'command')}`,
    `changed ${count(changed, 'file')}`,
  ];
  const lists = Object.entries({
    'Given with its task': given,
    Read: read,
    'Searched for': searched,
    Ran: ran,
    Fetched: fetched,
  }).filter(([, items]) => items.length > 0);
  const summary = (
    <>
      <Icon name="history" />
      <span class="grow wrap hint" title="Recorded by its tools, whatever the report says">
        {parts.join(', ')}
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      {lists.length === 0 && <p class="hint">It used no tools, and answered from its prompt.</p>}
      {lists.map(([title, items]) => (
        <div key={title}>
          <p class="small">{title}</p>
          <Items items={items} />
        </div>
      ))}
    </Disclosure>
  );
}
