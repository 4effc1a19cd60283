import { DeputyError } from '../../contract/errors';
import { GitFailure, type GitOutput } from '../../git/core/command';
import type { GitOptions, Repository } from '../../git/core/repository';

export interface Query {
  pattern: string;
  glob?: string;
  /** Lines to show around each match. */
  context?: number;
  ignoreCase?: boolean;
  literal?: boolean;
  filesOnly?: boolean;
}

export interface Line {
  number: number;
  /** Cut down, if it is very long. */
  text: string;
  /** False for a line that is only context. */
  matches: boolean;
}

export interface Hits {
  /** With `filesOnly`, a file has no lines. */
  files: { path: string; lines: Line[] }[];
  /** Git was stopped before it had searched everything. */
  cut: boolean;
}

export const MATCHES_SHOWN = 200;
const LINES_GATHERED = 5_000;
/** Git prints a matching line whole, and a minified file is one line. */
const BYTES_GATHERED = 32 * 2 ** 20;
const LINE_BYTES = 240;
const BYTES_BEFORE_MATCH = 80;
/** A context line has no column, and `--` parts the groups. */
const PRINTED_LINE = /(?:--\n)?([^\0]+)\0(\d+)\0(?:(\d+)\0)?([^\n]*)\n/gy;

/** `place` is what to search: a commit, `--cached` or `--no-index`. */
export async function grep(
  repository: Repository,
  query: Query,
  place: string,
  options: GitOptions,
): Promise<Hits> {
  const { pattern, context = 0, filesOnly } = query;
  const output = filesOnly ? ['-l'] : ['-n', '--column', `-m${MATCHES_SHOWN + 1}`, `-C${context}`];
  const { bytes, cut } = await inSyntaxOf(query, (command) => {
    const stopPast = { bytes: BYTES_GATHERED, lines: LINES_GATHERED };
    const args = [...command, ...output, '-e', pattern, place, '--'];
    return repository.gitBytes(args, { ...options, allowExit: [1], stopPast });
  }).catch((error: unknown) => {
    const why = error instanceof GitFailure && /^fatal: -e option, (.*)/s.exec(error.stderr)?.[1];
    if (!why) throw error;
    throw new DeputyError(
      'invalid-request',
      `The pattern is not valid: ${why.trim()}. Mend it, or set literal.`,
    );
  });
  // Git puts a commit's id before each path. Latin1 keeps its columns, which count bytes, right.
  const skipped = place.startsWith('-') ? 0 : place.length + 1;
  return { files: parse(bytes.toString('latin1'), skipped, filesOnly), cut };
}

/** `run` gets the start of a `git grep` that reads patterns as the query means them. */
export function inSyntaxOf(
  { literal, ignoreCase }: Query,
  run: (command: string[]) => Promise<GitOutput>,
): Promise<GitOutput> {
  const command = [
    'grep',
    '-z',
    '-I',
    '--no-color',
    '--no-recurse-submodules',
    ...(ignoreCase ? ['-i'] : []),
  ];
  return run([...command, literal ? '--fixed-strings' : '--perl-regexp']).catch((error: unknown) => {
    // Models write Perl's syntax, but Apple's git is built without it.
    if (error instanceof GitFailure && error.stderr.includes('USE_LIBPCRE'))
      return run([...command, '--extended-regexp']);
    throw error;
  });
}

function parse(output: string, skipped: number, filesOnly = false): Hits['files'] {
  const pathOf = (name: string): string => decode(name.slice(skipped));
  if (filesOnly)
    return (output.match(/[^\0]+(?=\0)/g) ?? []).map((name) => ({ path: pathOf(name), lines: [] }));
  const files: Hits['files'] = [];
  for (const [, name = '', number, column, text = ''] of output.matchAll(PRINTED_LINE)) {
    const path = pathOf(name);
    if (files.at(-1)?.path !== path) files.push({ path, lines: [] });
    const line = {
      number: Number(number),
      text: excerpt(text, Number(column ?? 1)),
      matches: Boolean(column),
    };
    files.at(-1)?.lines.push(line);
  }
  return files;
}

/** The part of a long line around its first match, with the column from which read_file would go on. */
function excerpt(line: string, column: number): string {
  if (line.length <= LINE_BYTES) return decode(line).trimEnd();
  const start = column <= LINE_BYTES - BYTES_BEFORE_MATCH ? 0 : column - 1 - BYTES_BEFORE_MATCH;
  const shown = decode(line.slice(start, start + LINE_BYTES)).replace(/^\ufffd+|\ufffd+$/g, '');
  const before = start > 0 ? `[from column ${decode(line.slice(0, start)).length + 1}] …` : '';
  return before + shown.trimEnd() + (start + LINE_BYTES < line.length ? '…' : '');
}

function decode(latin1: string): string {
  return Buffer.from(latin1, 'latin1').toString();
}
