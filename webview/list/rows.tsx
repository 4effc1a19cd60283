import type { ComponentChildren, JSX } from 'preact';
import type { Page } from '../../src/panel/protocol/actions';
import type { GroupRow, TaskRow } from '../../src/panel/protocol/overview';
import { pageKey } from '../../src/panel/protocol/state';
import { LinesChanged } from '../parts/changed-files';
import { Price } from '../parts/cost';
import { Elapsed, When } from '../parts/elapsed';
import { Icon, ToneIcon } from '../parts/icon';
import { show } from '../store';

const GROUP_KINDS = {
  plan: { icon: 'type-hierarchy-sub', name: 'Plan' },
  review: { icon: 'eye', name: 'Review' },
  peer: { icon: 'comment-discussion', name: 'Peer' },
  rivals: { icon: 'versions', name: 'Attempts' },
} as const;

function Row({
  page,
  lead,
  children,
}: {
  page: Page;
  lead: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="row">
      <div class="row-lead">{lead}</div>
      <button class="row-body" data-stop data-page={pageKey(page)} onClick={() => show(page)}>
        {children}
      </button>
    </div>
  );
}

export function ScopeLabel({ scope, edits }: { scope: string[]; edits?: boolean }): JSX.Element {
  if (edits && scope.length === 0) return <span class="scope">no scope yet</span>;
  const text = scope.join(', ') || 'read-only';
  return (
    <span class="scope" title={scope.length > 0 ? `May edit ${text}` : 'Changes no files'}>
      <Icon name={scope.length > 0 ? 'edit' : 'lock-small'} /> {text}
    </span>
  );
}

interface TaskRowProps {
  row: TaskRow;
  /** Takes the place of the status icon, which then moves beside the state. */
  lead?: ComponentChildren;
  /** The text by which it was found. */
  excerpt?: string;
}

export function TaskRowView({ row, lead, excerpt }: TaskRowProps): JSX.Element {
  return (
    <Row page={{ kind: 'task', id: row.id }} lead={lead ?? <ToneIcon tone={row.tone} />}>
      <span class="row-line">
        <span class="grow row-title" title={row.description}>
          {row.description}
        </span>
        {row.endedAt ? <When at={row.createdAt} /> : <Elapsed startedAt={row.startedAt} />}
      </span>
      <span class="row-line small">
        {lead && <ToneIcon tone={row.tone} />}
        <span class="grow state" title={row.state}>
          {row.state}
        </span>
        {row.changes && <LinesChanged {...row.changes} />}
      </span>
      {excerpt && !row.state.includes(excerpt) && <span class="hint excerpt">{excerpt}</span>}
      <span class="facts">
        <span class="name">{row.name}</span>
        <span>{row.agent}</span>
        <span title={`${row.rounds} of ${row.maxRounds} rounds used`}>
          <Icon name="sync" /> {row.rounds}/{row.maxRounds}
        </span>
        <Price spending={row.spending} />
        <ScopeLabel scope={row.scope} edits={row.edits} />
      </span>
    </Row>
  );
}

export function GroupRowView({ row, excerpt }: { row: GroupRow; excerpt?: string }): JSX.Element {
  const { icon, name } = GROUP_KINDS[row.kind];
  const page: Page = { kind: row.kind === 'peer' || row.kind === 'rivals' ? row.kind : 'group', id: row.id };
  return (
    <Row page={page} lead={<Icon name={`${icon} tone-${row.tone}`} />}>
      <span class="row-line">
        <span class="grow row-title" title={row.title}>
          {row.title}
        </span>
        <When at={row.createdAt} />
      </span>
      <span class="row-line small">
        <span class="grow state" title={row.state}>
          {row.state}
        </span>
        <span class="elapsed">{name}</span>
      </span>
      {excerpt && <span class="hint excerpt">{excerpt}</span>}
    </Row>
  );
}
