import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Attempt, RivalsPage } from '../../src/panel/protocol/rivals';
import type { PanelState } from '../../src/panel/protocol/state';
import { LinesChanged } from '../parts/changed-files';
import { Select } from '../parts/fields';
import { Frame } from '../parts/frame';
import { NoteView } from '../parts/note';
import { LinkButton, OfferButton, Offers } from '../parts/offers';
import { Questions } from '../parts/question-card';
import { Badge } from '../parts/toolkit';

function AttemptCard({ attempt }: { attempt: Attempt }): JSX.Element {
  const { row, model, place, reasons, lead, offers } = attempt;
  return (
    <li class="card attempt" aria-label={row.name}>
      <div class="attempt-title">
        {place && <Badge>{place}</Badge>}
        <LinkButton label={row.name} action={{ kind: 'show', page: { kind: 'task', id: row.id } }} />
        <span class="grow hint" title={`${model}, as ${row.agent}`}>
          {model} · {row.agent}
        </span>
        {row.changes && <LinesChanged {...row.changes} />}
      </div>
      {!place && <NoteView note={{ tone: row.tone, text: row.state }} />}
      {place && reasons.map((reason) => <NoteView key={reason.text} note={reason} />)}
      {lead && <p class="hint">{lead}</p>}
      <Offers offers={offers} />
    </li>
  );
}

function Compare({ attempts }: { attempts: Attempt[] }): JSX.Element | null {
  const [chosen, choose] = useState<{ from?: string; to?: string }>({});
  const options = attempts.flatMap(({ row }) => (row.changes ? { value: row.id, text: row.name } : []));
  const among = (id: string | undefined, offered: typeof options): string | undefined =>
    (offered.find(({ value }) => value === id) ?? offered[0])?.value;
  const from = among(chosen.from, options);
  const others = options.filter(({ value }) => value !== from);
  const to = among(chosen.to, others);
  if (!from || !to) return null;
  return (
    <section class="compare" aria-label="Compare two attempts">
      <Select label="From" value={from} options={options} onChange={(id) => choose({ from: id, to })} />
      <Select label="To" value={to} options={others} onChange={(id) => choose({ from, to: id })} />
      <OfferButton offer={{ label: 'Compare', action: { kind: 'openComparison', from, to } }} />
    </section>
  );
}

export function RivalsPageView({ page, state }: { page: RivalsPage; state: PanelState }): JSX.Element {
  return (
    <Frame title={page.title}>
      <div aria-live="polite">
        <NoteView note={page.status} boxed />
      </div>
      <Questions questions={state.questions} about={page.attempts.map(({ row }) => row.id)} />
      <Compare attempts={page.attempts} />
      <ol class="attempts" aria-label="Attempts">
        {page.attempts.map((attempt) => (
          <AttemptCard key={attempt.row.id} attempt={attempt} />
        ))}
      </ol>
    </Frame>
  );
}
