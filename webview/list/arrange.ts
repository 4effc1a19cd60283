import type { GroupRow, Section, TaskRow } from '../../src/panel/protocol/overview';
import type { PanelState } from '../../src/panel/protocol/state';

/** From most to least urgent. */
export const SECTIONS: Section[] = ['needs-you', 'running', 'ready', 'done'];

export interface Branch {
  row: TaskRow | GroupRow;
  /** The most urgent of its own and its children's. */
  section: Section;
  children: Branch[];
}

/** The list's top level, newest first, with children in the order that they were started. */
export function arrange({ tasks, groups }: Pick<PanelState, 'tasks' | 'groups'>): Branch[] {
  const listed = [...tasks.values()].filter((row) => !row.unlisted).sort((a, b) => a.createdAt - b.createdAt);
  const below = new Map<string | undefined, TaskRow[]>();
  for (const row of listed) {
    const nests =
      row.under !== undefined && (groups.has(row.under) || tasks.get(row.under)?.unlisted === false);
    const key = nests ? row.under : undefined;
    below
      .set(key, below.get(key) ?? [])
      .get(key)
      ?.push(row);
  }
  const grow = (row: TaskRow | GroupRow): Branch => {
    const children = (below.get(row.id) ?? []).map(grow);
    const present = [row, ...children].map((each) => each.section);
    return { row, children, section: SECTIONS.find((section) => present.includes(section)) ?? row.section };
  };
  return [...groups.values(), ...(below.get(undefined) ?? [])]
    .sort((a, b) => b.createdAt - a.createdAt)
    .map(grow);
}
