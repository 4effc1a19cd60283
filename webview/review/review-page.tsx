import type { JSX } from 'preact';
import type { ReviewPage } from '../../src/panel/protocol/pages';
import type { PanelState } from '../../src/panel/protocol/state';
import { count } from '../../src/contract/wording';
import { TaskRowView } from '../list/rows';
import { Frame } from '../parts/frame';
import { Markdown } from '../parts/markdown';
import { NoteView } from '../parts/note';
import { Questions } from '../parts/question-card';
import { Findings } from './findings';

function Children({ noun, rows }: { noun: string; rows: ReviewPage['reviewers'] }): JSX.Element | null {
  if (rows.length === 0) return null;
  return (
    <section>
      <div class="section-title">
        <h2>{count(rows.length, noun)}</h2>
      </div>
      <div class="bleed">
        {rows.map((row) => (
          <TaskRowView key={row.id} row={row} />
        ))}
      </div>
    </section>
  );
}

export function ReviewPageView({ page, state }: { page: ReviewPage; state: PanelState }): JSX.Element {
  return (
    <Frame title="Review">
      <div class="summary">
        <h2 class="page-title">{page.title}</h2>
        {!page.title.includes(page.subject) && <p class="hint">{page.subject}</p>}
      </div>
      <NoteView note={page.status} boxed />
      <Questions
        questions={state.questions}
        about={[...page.reviewers, ...page.challengers].map((row) => row.id)}
      />
      <Findings source={page.id} findings={page.findings} />
      {page.next.map((note) => (
        <NoteView key={note.text} note={note} boxed />
      ))}
      {page.reports.length > 0 && (
        <section class="stack" aria-label="Summaries">
          <div class="section-title">
            <h2>{page.reports.length > 1 ? 'Summaries' : 'Summary'}</h2>
          </div>
          {page.reports.map(({ task, name, text }) => (
            <div key={task}>
              {page.reports.length > 1 && <p class="hint">{name}</p>}
              <Markdown text={text} />
            </div>
          ))}
        </section>
      )}
      <section class="stack" aria-label="Coverage">
        <div class="section-title">
          <h2>Coverage</h2>
        </div>
        {page.coverage.map((note, index) => (
          <NoteView key={index} note={note} />
        ))}
      </section>
      <Children noun="reviewer" rows={page.reviewers} />
      <Children noun="challenger" rows={page.challengers} />
    </Frame>
  );
}
