import type { JSX } from 'preact';
import type { MergePage } from '../../src/panel/protocol/pages';
import type { PanelState } from '../../src/panel/protocol/state';
import { count } from '../../src/contract/wording';
import { TaskRowView } from '../list/rows';
import { ChangedFiles } from '../parts/changed-files';
import { Frame } from '../parts/frame';
import { NoteView } from '../parts/note';
import { Questions } from '../parts/question-card';
import { MergeStepView } from './merge-step';

export function MergePageView({ page, state }: { page: MergePage; state: PanelState }): JSX.Element {
  return (
    <Frame title={`Merge ${count(page.tasks.length, 'task')}`}>
      <div class="bleed">
        {page.tasks.map((row) => (
          <TaskRowView key={row.id} row={row} />
        ))}
      </div>
      <ChangedFiles files={page.files} />
      {page.outcome && <NoteView note={page.outcome} boxed />}
      <Questions questions={state.questions} about={page.tasks.map((row) => row.id)} />
      {state.mergeStep && <MergeStepView step={state.mergeStep} />}
    </Frame>
  );
}
