import type { Group } from '../contract/group';
import type { Engine } from '../tasks/engine';
import { changedFiles, endingOf } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import { unframed } from './unframed';

const BEFORE_MATCH = 20;
const EXCERPT_CHARACTERS = 160;

/** A task, a plan or a review, with all the text by which it can be found. */
export interface Searchable {
  subject: TaskRecord | Group;
  /** What its row shows anyway. */
  heading: string;
  body: string;
}

function ofTask(task: TaskRecord): Searchable {
  const { report, error } = endingOf(task) ?? {};
  const findings = report?.findings.flatMap(({ path, message }) => [path, message]);
  const texts = [report?.summary, error, findings, report?.recommendations, changedFiles(task), task.scope];
  return {
    subject: task,
    heading: `${task.request.description} ${task.name} ${task.agent}`,
    body: [...texts.flat(), unframed(task.request.prompt), ...(task.request.inputs ?? [])].join('\n'),
  };
}

function ofGroup(group: Group): Searchable {
  const texts =
    group.kind === 'plan'
      ? [group.objective, ...group.steps.flatMap(({ description, prompt }) => [description, prompt])]
      : [group.subject, ...group.parts.flatMap(({ files }) => files)];
  return { subject: group, heading: `${group.title} ${group.kind}`, body: texts.join('\n') };
}

/** All of a folder's history, newest first. */
export async function searchables(engine: Engine): Promise<Searchable[]> {
  await engine.tasks.loadHistory();
  const all = [...engine.tasks.list().map(ofTask), ...engine.groups.list().map(ofGroup)];
  return all.sort((a, b) => b.subject.createdAt - a.subject.createdAt);
}

/** Those that hold every word of the query, in any order and case. An excerpt shows a match that the heading lacks. */
export function matching<Each extends Searchable>(
  all: Each[],
  query: string,
): (Each & { excerpt?: string })[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return all.flatMap((each) => {
    const heading = each.heading.toLowerCase();
    const unseen = words.filter((word) => !heading.includes(word));
    if (unseen.length === 0) return each;
    const body = each.body.toLowerCase();
    if (!unseen.every((word) => body.includes(word))) return [];
    const at = body.indexOf(unseen[0] ?? '');
    const lineStart = body.lastIndexOf('\n', at) + 1;
    const from = Math.max(lineStart, at - BEFORE_MATCH);
    const [line = ''] = each.body.slice(from, from + EXCERPT_CHARACTERS).split('\n', 1);
    return { ...each, excerpt: from > lineStart ? `…${line}` : line };
  });
}
