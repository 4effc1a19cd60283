import { count, duration } from '../../contract/wording';
import { scopeToOffer } from '../../panel/actions/compose';
import type { Offer } from '../../panel/protocol/actions';
import { readSituation } from '../../panel/situation/situation';
import type { Engine } from '../../tasks/engine';
import { changedFiles, endingOf, isMergeable, statusOf } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import { indented, oneLine, paragraphs, plain } from '../terminal/text';
import type { Colours } from '../terminal/text';
import { costOf } from './cost';
import { findingText } from './findings';

/** The panel's buttons that have a command. */
function commandsFor({ action, disabled }: Offer, name: string): string[] {
  if (disabled) return [];
  if (action.kind === 'verifyAndMerge') return [`verify ${name}`, `merge ${name}`];
  if (action.kind === 'merge' && action.anyway) return [];
  const same = ['verify', 'merge', 'resume', 'stop', 'discard', 'restore'].includes(action.kind);
  return same && !('id' in action && action.id !== name) ? [`${action.kind} ${name}`] : [];
}

/** The line is for pasting into a shell, so a name that could mean something there is left out. */
function scopeOptions(patterns: string[]): string {
  return patterns
    .flatMap((pattern) => (/^[\p{L}\p{N} _./*@+-]+$/u.test(pattern) ? `--scope "${pattern}"` : []))
    .join(' ');
}

export function nextSteps(commands: string[], colours: Colours): string | undefined {
  const lines = [...new Set(commands)].map((command) => `  deputy ${command}`);
  return lines.length > 0 ? [colours.dim('Next:'), ...lines].join('\n') : undefined;
}

export async function taskText(engine: Engine, task: TaskRecord): Promise<(colours: Colours) => string> {
  const { id, name, agent, request } = task;
  const situation = await readSituation(engine, task);
  const { report, error, endedAt = Date.now() } = endingOf(task) ?? {};
  const files = changedFiles(task);
  const offered = await scopeToOffer(engine, task);
  const commands = [
    ...(isMergeable(task) ? [`diff ${id}`] : []),
    ...(statusOf(task) === 'waiting' ? [`watch ${id}`] : []),
    ...situation.offers.flatMap((offer) => commandsFor(offer, id)),
    ...(offered.length > 0 ? [`follow-up ${id} "Fix it and add a test" ${scopeOptions(offered)}`] : []),
  ].map((command) => command.replace(id, name));
  const facts = [
    statusOf(task),
    agent,
    duration(endedAt - (task.startedAt ?? task.createdAt)),
    costOf(engine, task),
  ];
  const standing = [situation.text, situation.detail, ...(situation.items ?? [])].flatMap(
    (line) => line ?? [],
  );

  return (colours) =>
    paragraphs(
      `${colours.bold(name)}  ${oneLine(request.description)}\n${colours.dim(oneLine(facts.filter(Boolean).join(' · ')))}`,
      report && indented(plain(report.summary)),
      ...(report?.findings ?? []).map((finding) => findingText(finding, colours)),
      error !== report?.summary && !standing.includes(error ?? '') && error && colours.red(plain(error)),
      files.length > 0 &&
        [`Changed ${count(files.length, 'file')}:`, ...files.map((file) => `  ${oneLine(file)}`)].join('\n'),
      plain([...new Set(standing)].join('\n')),
      nextSteps(commands, colours),
    );
}
