import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { TaskPage } from '../../src/panel/protocol/pages';
import type { PanelState } from '../../src/panel/protocol/state';
import { onTask } from '../../src/panel/offers';
import { ScopeLabel } from '../list/rows';
import { MergeStepView } from '../merge/merge-step';
import { ChangedFiles } from '../parts/changed-files';
import { Cost } from '../parts/cost';
import { Elapsed, When } from '../parts/elapsed';
import { Frame } from '../parts/frame';
import { NoteView, Notices } from '../parts/note';
import { LinkButton } from '../parts/offers';
import { Questions } from '../parts/question-card';
import { Findings } from '../review/findings';
import { Conversation, Prompt } from './conversation';
import { MessageFoot } from './message-foot';
import { Activity, Report } from './report';

function Facts({ page, state }: { page: TaskPage; state: PanelState }): JSX.Element {
  const { row, model, relatives, why } = page;
  return (
    <div class="summary">
      <h2 class="page-title">{row.description}</h2>
      <p class="facts">
        <span>{row.agent}</span>
        <LinkButton
          label={state.setup?.models.find(({ id }) => id === model)?.name ?? model}
          title="Change the model for what it does next"
          action={onTask('changeModel', row.id)}
        />
        <ScopeLabel scope={row.scope} edits={row.edits} />
      </p>
      <p class="facts">
        <When at={row.createdAt} />
        <Elapsed startedAt={row.startedAt} endedAt={row.endedAt} />
        <span>
          {row.rounds}/{row.maxRounds} rounds
        </span>
        <Cost spending={row.spending} />
      </p>
      {why && <p class="hint">Why this agent: {why}</p>}
      {relatives.map(({ relation, name, page: target }) => (
        <p key={relation + name} class="hint">
          {relation} <LinkButton label={name} action={{ kind: 'show', page: target }} />
        </p>
      ))}
    </div>
  );
}

function EarlierTurn({ turn }: { turn: TaskPage['earlier'][number] }): JSX.Element {
  const { id, name, prompt, report, findings, ending } = turn;
  return (
    <article class="result turn" aria-label={`Earlier, as ${name}`}>
      <Prompt text={prompt} />
      {report && <Report report={report} />}
      <Findings source={id} findings={findings} />
      <p class="hint">
        {ending}, as <LinkButton label={name} action={{ kind: 'show', page: { kind: 'task', id } }} />
      </p>
    </article>
  );
}

export function TaskPageView({ page, state }: { page: TaskPage; state: PanelState }): JSX.Element {
  const { row, report, outcome, activity, files } = page;
  const { entries, mergeStep } = state;
  const running = row.endedAt === undefined;
  const watchedItRun = useRef(running).current;
  const told = new Set(entries.flatMap((entry) => (entry.kind === 'notice' ? entry.text : [])));
  const asking = state.questions?.some(({ tasks }) => tasks.includes(row.id));
  return (
    <Frame
      title={row.name}
      tools={page.tools}
      follows={watchedItRun}
      loaded={!watchedItRun && Boolean(mergeStep?.offers.length)}
      footer={<MessageFoot page={page} />}
    >
      <Facts page={page} state={state} />
      <Notices notices={page.notices.filter((notice) => !told.has(notice))} />
      {page.earlier.map((turn) => (
        <EarlierTurn key={turn.id} turn={turn} />
      ))}
      <Prompt text={page.prompt} />
      <Conversation state={state} prompt={page.prompt} running={running} />
      {running && !asking && <NoteView note={{ tone: row.tone, text: row.state }} />}
      {!running && (
        <div class="result" data-start>
          {report && <Report report={report} />}
          {activity && <Activity activity={activity} changed={row.changes?.files ?? 0} />}
          <Findings source={row.id} findings={page.findings} />
          <ChangedFiles files={files} />
          {outcome && <NoteView note={outcome} boxed />}
        </div>
      )}
      <Questions questions={state.questions} about={mergeStep?.ids ?? [row.id]} />
      {mergeStep && <MergeStepView step={mergeStep} />}
    </Frame>
  );
}
