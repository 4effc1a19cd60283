import MarkdownIt from 'markdown-it';
import { LIMITS } from '../../contract/limits';
import { isScalar, toId } from '../definition/spelling';
import type { Field } from './fields';
import { meaningOf, restricts, type Meaning } from './keys';
import { dedent, keyOf, readBlock, restrictionIn, unreadableFile, type Block } from './yaml-block';

export interface ProseLine {
  text: string;
  line: number;
}

export interface AgentDocument {
  fields: Field[];
  /** The lines outside YAML blocks and code. */
  prose: ProseLine[];
  /** Everything but the blocks that were read. */
  body: string;
}

const markdown = new MarkdownIt('zero').enable('fence').disable('inline');
const NATIVE_BLOCKS: (Meaning | undefined)[] = ['capabilities', 'delegation', 'policy'];
const NATIVE_LINES: (Meaning | undefined)[] = ['deniedTools', 'approvals', 'allowLlmSelection'];
const UNLIKELY_BARE: (Meaning | undefined)[] = [
  undefined,
  'id',
  'instructions',
  'parameters',
  'enabled',
  'permissions',
  'group',
  'neverRun',
  'ignored',
];

/** Takes the native blocks out of a Markdown file: front matter, fenced `yaml` and bare. */
export function splitDocument(text: string): AgentDocument {
  const lines = text.replace(/^\ufeff+/, '').split(/\r\n?|\n/);
  const fields: Field[] = [];
  const prose: ProseLine[] = [];
  const body: string[] = [];
  let room: number = LIMITS.agentYamlCharacters;
  const read = (block: Block): Field[] => {
    if (room < 0) return [];
    room -= block.lines.join('\n').length;
    if (room >= 0) return readBlock(block);
    return [
      unreadableFile(block.line, `The file has more than ${LIMITS.agentYamlCharacters} characters of YAML`),
    ];
  };
  const between = (start: number, end: number): Block => ({
    lines: lines.slice(start, end),
    line: start + 1,
  });

  const front = findFrontMatter(lines);
  if (front?.end === -1)
    fields.push(unreadableFile(front.start, 'The front matter has no closing "---" line'));
  else if (front) fields.push(...read(between(front.start, front.end)));
  const hasFront = fields.length > 0;

  const start = front && front.end >= 0 ? front.end + 1 : 0;
  // A fence counts however far it is indented.
  const tokens = markdown.parse(lines.map((line, at) => `${at < start ? '' : line.trim()}\n`).join(''), {});
  const fences = new Map(tokens.filter(({ type }) => type === 'fence').map((each) => [each.map?.[0], each]));
  for (let index = start; index < lines.length;) {
    const line = lines[index] ?? '';
    const fence = fences.get(index);
    let end = index + 1;
    let taken: Field[] | undefined;
    if (fence?.map) {
      end = fence.map[1];
      const block = between(index + 1, index + fence.content.split('\n').length);
      const [language = ''] = fence.info.trim().split(/[^\w-]/);
      if (/^(ya?ml)?$/i.test(language) && isNative(block, hasFront, language)) taken = read(block);
      if (taken && namesAnother(taken, fields)) taken = undefined;
    } else if (startsBareBlock(lines, index, hasFront)) {
      end = endOfBareBlock(lines, index);
      taken = read(between(index, end));
    } else prose.push({ text: line, line: index + 1 });
    if (taken) fields.push(...taken);
    else body.push(lines.slice(index, end).join('\n'));
    index = end;
  }
  return { fields, prose, body: body.join('\n').trim() };
}

function findFrontMatter(lines: string[]): { start: number; end: number } | undefined {
  const opening = lines.findIndex((line) => line.trim() !== '' && !/^<!--.*-->$/.test(line.trim()));
  if (!/^-{3,}(?:ya?ml)?$/.test(lines[opening]?.trim() ?? '')) return undefined;
  const margin = lines[opening]?.indexOf('-') ?? 0;
  const end = lines.findIndex(
    (line, index) => index > opening && /^(-{3,}|\.{3})$/.test(line.trim()) && line.search(/\S/) <= margin,
  );
  const inside = lines.slice(opening + 1, end < 0 ? opening + 4 : end);
  const hasKeys = inside.some(
    (line) =>
      meaningOf(keyOf(line.trim()) ?? '') ??
      restrictionIn(line) ??
      (line.startsWith('description ') || undefined),
  );
  return hasKeys ? { start: opening + 1, end } : undefined;
}

/** Instructions are full of other YAML, such as workflows, which also have a `name`. */
function isNative({ lines }: Block, hasFront: boolean, language: string): boolean {
  const meanings = dedent(lines)
    .flatMap((line) => keyOf(line) ?? [])
    .map(meaningOf);
  if (meanings.some((meaning) => NATIVE_BLOCKS.includes(meaning))) return true;
  const allKnown = meanings.every(Boolean);
  if (meanings.some((meaning) => meaning === 'tools' || NATIVE_LINES.includes(meaning)))
    return allKnown || !hasFront;
  if (!allKnown || !language) return false;
  if (meanings.includes('group')) return lines.some((line) => restrictionIn(line));
  return meanings.includes('limitations') || (!hasFront && meanings.includes('name'));
}

/** A block with another agent's name is an example in the instructions, not this agent's definition. */
function namesAnother(block: Field[], earlier: Field[]): boolean {
  const [theirs, ours] = [block, earlier].map(
    (fields) => fields.find((each) => each.meaning === 'name')?.value,
  );
  return isScalar(theirs) && isScalar(ours) && toId(String(theirs)) !== toId(String(ours));
}

function startsBareBlock(lines: string[], index: number, hasFront: boolean): boolean {
  const line = lines[index] ?? '';
  const key = keyOf(line);
  if (key === undefined) return !hasFront && /^[\w-]+ *=/.test(line) && restrictionIn(line) !== undefined;
  const meaning = meaningOf(key);
  if (NATIVE_LINES.includes(meaning)) return true;
  // In prose, "Tools:" or "Limitations:" heads a list of sentences. The outline reads those.
  const isTypedAsKey = /^[a-z]/.test(key);
  if (NATIVE_BLOCKS.includes(meaning)) {
    const next = lines.slice(index + 1, index + 4).find((each) => each.trim() !== '') ?? '';
    return isTypedAsKey || /: *[[{]/.test(line) || (/^\s/.test(next) && keyOf(next.trim()) !== undefined);
  }
  if (UNLIKELY_BARE.includes(meaning)) return false;
  if (hasFront) return isTypedAsKey && restricts(meaning);
  return isTypedAsKey || !restricts(meaning) || /: *\S/.test(line);
}

function endOfBareBlock(lines: string[], start: number): number {
  const takesList = /[:：]\s*$/.test(lines[start] ?? '');
  let end = start + 1;
  for (let index = end; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (line.trim() === '') continue;
    const goesOn =
      /^[\s\]}]/.test(line) || (takesList && line.startsWith('- ') && !/^\s/.test(lines[end - 1] ?? ''));
    if (!goesOn) break;
    end = index + 1;
  }
  return end;
}
