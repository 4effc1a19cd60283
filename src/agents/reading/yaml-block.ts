import { splitList, trimDecoration } from '../definition/spelling';
import { toolClassOf } from '../definition/tool-names';
import { field, parseFields, type Field } from './fields';
import { meaningOf, restricts, type Meaning } from './keys';

export interface Block {
  lines: string[];
  /** Of its first line, counted from 1. */
  line: number;
}

const KEY = /^["']?([A-Za-z][\w -]{0,40})["']? *[:：] */;
const FREE_TEXT: (Meaning | undefined)[] = ['name', 'description', 'instructions'];
/** A restriction without its colon is never guessed at: the agent gets no tools. */
const MENDED: (Meaning | undefined)[] = ['name', 'description', 'model', 'domains', 'skills'];

export function keyOf(line: string): string | undefined {
  return KEY.exec(line)?.[1]?.trim();
}

/** Undoes what editors and web pages do to indentation. */
export function dedent(lines: string[]): string[] {
  const spaced = lines.map((line) =>
    line.replace(/^\s+/, (indent) => indent.replace(/\t/g, '  ').replace(/\s/g, ' ')),
  );
  const margin = spaced.find((line) => /^ *[^\s#]/.test(line))?.search(/\S/) ?? 0;
  return spaced.map((line) => line.slice(Math.min(margin, Math.max(line.search(/\S/), 0))));
}

/** The restriction that a line seems meant to state, however badly it is indented or punctuated. */
export function restrictionIn(line: string): Meaning | undefined {
  const [, key = '', mark, rest = ''] =
    /^[\s"'-]*([\w-]+)["']? *([:：=]?)(.*)/.exec(line.slice(0, 200)) ?? [];
  const meaning = meaningOf(key);
  if (!restricts(meaning)) return undefined;
  return mark || rest.trim() === '' || toolClassOf(splitList(rest)[0] ?? '') ? meaning : undefined;
}

/** Reads YAML as people write it: a fault in one key leaves the others readable. */
export function readBlock(block: Block): Field[] {
  const typed = dedent(block.lines).map((line) => line.replace(/[\u00a0\u202f]/g, ' '));
  const lines = withColons(typed);
  const whole = parseFields(lines.join('\n'), block.line);
  if ('error' in whole && whole.pastLimit) return [unreadableFile(whole.line, whole.error)];
  const fields = 'error' in whole ? entriesOf({ lines, line: block.line }).flatMap(readEntry) : whole.fields;
  const wasMended = ({ line }: Field): boolean => lines[line - block.line] !== typed[line - block.line];
  return fields.map((each) => (each.meaning && wasMended(each) ? { ...each, lacksColon: true } : each));
}

/** Gives "description Reviews SQL" its colon. Within a description, such a line is only more of the text. */
function withColons(lines: string[]): string[] {
  const stated = new Set(lines.map((line) => meaningOf(keyOf(line) ?? '')));
  let current: Meaning | undefined;
  return lines.map((line) => {
    const [, key = '', rest] = /^(\w+) +([^\s:：].*)/.exec(line) ?? [];
    const meaning = meaningOf(key);
    const lacksColon =
      MENDED.includes(meaning) &&
      !stated.has(meaning) &&
      current !== 'description' &&
      !meaningOf(keyOf(line) ?? '');
    current = lacksColon ? meaning : (meaningOf(keyOf(line) ?? '') ?? current);
    return lacksColon ? `${key}: ${rest}` : line;
  });
}

/** Text that cannot be read may hold any restriction, so it counts as an unreadable `tools`. */
export function unreadableFile(line: number, why: string): Field {
  return { ...field('', line, undefined), meaning: 'tools', unreadable: why };
}

function entriesOf({ lines, line }: Block): Block[] {
  const entries: Block[] = [];
  let inFreeText = false;
  for (const [index, text] of lines.entries()) {
    const key = keyOf(text);
    const last = entries.at(-1);
    // Examples in a description have lines such as "user: …", which start no key.
    if (last && (key === undefined || (inFreeText && !meaningOf(key)))) last.lines.push(text);
    else {
      entries.push({ lines: [text], line: line + index });
      inFreeText = meaningOf(key ?? '') === 'description';
    }
  }
  return entries;
}

function readEntry({ lines, line }: Block): Field[] {
  const [first = '', ...rest] = lines;
  const key = keyOf(first) ?? '';
  const opening = first.replace(KEY, '');
  const parsed = parseFields([key ? `${key}: ${opening}` : first, ...rest].join('\n'), line);
  const isText = FREE_TEXT.includes(meaningOf(key));
  if ('fields' in parsed && (!isText || parsed.fields.length === 1)) return parsed.fields;

  const strays = lines.flatMap((text, index) => {
    const meaning = index === 0 && key ? undefined : restrictionIn(text);
    const why = 'This line is not a "key: value" at the right indentation';
    return meaning
      ? { ...field(text.trim().split(/[\s:=]/)[0] ?? '', line + index, undefined), meaning, unreadable: why }
      : [];
  });
  if (isText || 'fields' in parsed) {
    const text = [opening.replace(/^[|>][+-]?$/, ''), ...rest].join('\n');
    return [field(key, line, trimDecoration(text)), ...strays];
  }
  const failed = { ...field(key, parsed.line, undefined), unreadable: parsed.error };
  return restricts(failed.meaning) ? [failed, ...strays.filter(isAboutHandOver)] : [failed, ...strays];
}

/** Any unreadable restriction takes all tools away. These also forbid handing over, so they are kept. */
function isAboutHandOver({ meaning }: Field): boolean {
  return meaning === 'delegation' || meaning === 'targets' || meaning === 'policy';
}
