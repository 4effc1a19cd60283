import type { ComponentChildren, JSX } from 'preact';
import type { QuestionCard } from '../../src/panel/protocol/overview';
import { count } from '../../src/contract/wording';
import { useRemembered } from '../memory';
import { Disclosure } from '../parts/disclosure';
import { Icon } from '../parts/icon';
import { Questions } from '../parts/question-card';
import { Badge, Checkbox } from '../parts/toolkit';
import type { Branch } from './arrange';
import { focusStopBefore } from './keys';
import { GroupRowView, TaskRowView } from './rows';

export interface Ticks {
  ids: string[];
  set(ids: string[]): void;
}

interface BranchesProps {
  branches: Branch[];
  questions: QuestionCard[];
  ticks: Ticks;
}

function Leaf({ row, ticks }: { row: Branch['row']; ticks: Ticks }): JSX.Element {
  if ('kind' in row) return <GroupRowView row={row} />;
  const others = ticks.ids.filter((id) => id !== row.id);
  const tick = (
    <Checkbox
      label={`Select ${row.name}`}
      checked={others.length < ticks.ids.length}
      onChange={(checked) => ticks.set(checked ? [...others, row.id] : others)}
    />
  );
  return <TaskRowView row={row} lead={row.mergeable ? tick : undefined} />;
}

export function Branches({ branches, questions, ticks }: BranchesProps): JSX.Element {
  return (
    <ul class="rows">
      {branches.map(({ row, section, children }) => {
        const nested = <Branches branches={children} questions={questions} ticks={ticks} />;
        const summary = <span class="grow hint">{count(children.length, 'task')}</span>;
        return (
          <li key={row.id}>
            <Leaf row={row} ticks={ticks} />
            <Questions questions={questions.filter(({ tasks }) => tasks[0] === row.id)} />
            {children.length > 0 && (
              <div class="nested">
                {section === 'done' ? <Disclosure summary={summary}>{nested}</Disclosure> : nested}
              </div>
            )}
          </li>
        );
      })}
    </ul>
  );
}

/** It moves down or goes away when pressed, so the focus steps back to the row after which the new ones come. */
export function MoreRows({ label, onClick }: { label: string; onClick(): void }): JSX.Element {
  const press = (button: HTMLElement): void => {
    focusStopBefore(button);
    onClick();
  };
  return (
    <p class="aside">
      <button class="link" data-stop onClick={(event) => press(event.currentTarget)}>
        {label}
      </button>
    </p>
  );
}

interface SectionProps {
  title: string;
  amount: number;
  children: ComponentChildren;
}

export function ListSection({ title, amount, children }: SectionProps): JSX.Element {
  const [closed, setClosed] = useRemembered(`closed ${title}`, false);
  return (
    <section aria-label={title}>
      <h2>
        <button class="section-header" data-stop aria-expanded={!closed} onClick={() => setClosed(!closed)}>
          <Icon name={closed ? 'chevron-right' : 'chevron-down'} />
          <span class="grow">{title}</span>
          <Badge>{amount}</Badge>
        </button>
      </h2>
      {!closed && children}
    </section>
  );
}
