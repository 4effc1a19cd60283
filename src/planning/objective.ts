import { clausesOf, LEADING_CHARACTERS } from '../agents/routing/intent';
import { filesConcerned } from '../agents/routing/scope/propose';
import type { Project } from '../agents/routing/scope/propose';
import { isSource } from '../agents/routing/scope/tests';
import { LIMITS } from '../contract/limits';
import { label } from '../contract/wording';

const LIST_ITEM = /(?:^|\s)\(?\d{1,2}[.)]\s|^\s*[-*•]\s/gm;
const ASKS_FOR_STEPS =
  /\b(?:parallel|separate|independent) (?:tasks|steps|changes|edits)\b|\bin parallel\W*(?::|$)/im;
/** A test belongs with the change that it covers. */
const ADDS_TEST = /^\S+ (?:\S+ ){0,3}tests?\b/;

/** Whether a coding objective is worth a planner: it asks to be split, or lists several changes or source files. */
export function hasSeveralParts(objective: string): boolean {
  const text = objective.slice(0, LEADING_CHARACTERS);
  const changes = clausesOf(text).filter(
    (clause) => clause.kind === 'coding' && !ADDS_TEST.test(clause.text),
  );
  const sources = new Set(text.match(/[\w/-]+(?:\.\w+)+/g)?.filter(isSource));
  const items = text.match(LIST_ITEM) ?? [];
  return ASKS_FOR_STEPS.test(text) || Math.max(changes.length, sources.size, items.length) > 1;
}

/** For each list item or sentence of an objective, a line with the files that it seems to be about. */
export async function describeConcerned(project: Project, objective: string): Promise<string> {
  const parts = objective
    .slice(0, LEADING_CHARACTERS)
    .replace(LIST_ITEM, '\n')
    .split(/\n|[.;]\s/)
    .filter((part) => part.trim())
    .slice(0, LIMITS.planSteps);
  const lines: string[] = [];
  // One part at a time, since each starts several searches.
  for (const part of parts) {
    const files = await filesConcerned(project, part);
    if (files.length > 0) lines.push(`${label(part)}\n  ${files.join(' ')}`);
  }
  return lines.join('\n');
}
