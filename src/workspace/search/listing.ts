import { LIMITS } from '../../contract/limits';
import { count } from '../../contract/wording';
import { MATCHES_SHOWN } from './grep';
import type { Hits, Line, Query } from './grep';

/** Applies only when not every match fits, so that one file cannot crowd out the rest. */
const MATCHES_A_FILE = 30;
const FILES_SHOWN = 500;
const ROOM_FOR_NOTES = 2_000;

/** The hits as a child reads them, with a note wherever some were left out. */
export function listHits({ files, cut }: Hits, { context = 0, filesOnly }: Query): string[] {
  const total = filesOnly ? files.length : files.reduce((sum, { lines }) => sum + matchesIn(lines), 0);
  const most = filesOnly ? FILES_SHOWN : MATCHES_SHOWN;
  const eachFile = total > most && files.length > 1 ? MATCHES_A_FILE : most;
  const listing: string[] = [];
  let room = LIMITS.toolResultCharacters - ROOM_FOR_NOTES;
  let shown = 0;
  const add = (text: string): boolean => (room -= text.length + 1) > 0 && listing.push(text) > 0;

  for (const { path, lines } of files) {
    if (shown === most || room <= 0) break;
    if (filesOnly && add(path)) shown++;
    const before = shown;
    let previous = -1;
    for (const { number, text, matches } of lines) {
      if (matches && (shown === most || shown - before === eachFile)) break;
      if (context > 0 && number !== previous + 1) add(`-- ${path}`);
      // A path on every line of context can be half of the answer.
      if (!add(matches ? `${path}:${number}: ${text}` : `${number}- ${text}`)) break;
      if (matches) shown++;
      previous = number;
    }
    if (shown - before < matchesIn(lines)) add(`[More lines of ${path} match.]`);
  }

  if (shown === total && !cut) return listing;
  const open = cut || files.some(({ lines }) => matchesIn(lines) > MATCHES_SHOWN) ? 'at least ' : '';
  const found = count(total, filesOnly ? 'matching file' : 'matching line');
  return [...listing, `[Cut: ${shown} of ${open}${found} are shown. Narrow the pattern or the glob.]`];
}

function matchesIn(lines: Line[]): number {
  return lines.filter(({ matches }) => matches).length;
}
