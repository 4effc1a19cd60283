import {
  isMap as isYamlMap,
  isNode,
  isScalar as isYamlScalar,
  isSeq,
  LineCounter,
  parseDocument,
} from 'yaml';
import { messageOf } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { isMap } from '../definition/spelling';
import { meaningOf, type Meaning } from './keys';

/** One key of a definition, wherever it was written. */
export interface Field {
  key: string;
  meaning?: Meaning;
  line: number;
  value: unknown;
  children: Field[];
  /** Why its value is unknown. */
  unreadable?: string;
}

export type Parsed = { fields: Field[] } | { error: string; line: number; pastLimit?: boolean };

/** Fields deeper than this mean nothing to Deputy. */
const FIELD_LEVELS = 4;
const TOO_DEEP = `It is nested more than ${LIMITS.agentYamlDepth} levels deep`;

export function field(key: string, line: number, value: unknown, levels = FIELD_LEVELS): Field {
  return { key, meaning: meaningOf(key), line, value, children: fieldsOf(value, line, levels - 1) };
}

/** For JSON and settings, whose keys have no lines of their own. */
export function fieldsOf(value: unknown, line: number, levels = FIELD_LEVELS): Field[] {
  if (levels === 0) return [];
  const entries = [value]
    .flat()
    .filter(isMap)
    .flatMap(Object.entries<unknown>);
  return entries.map(([key, child]) => field(key, line, child, levels));
}

/** Keeps both of two equal keys, so that the later one cannot undo a restriction. */
export function parseFields(text: string, firstLine: number): Parsed {
  if (opensTooDeep(text)) return { error: TOO_DEEP, line: firstLine, pastLimit: true };
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  const lineAt = (offset: number): number => firstLine + lineCounter.linePos(offset).line - 1;
  const [error] = document.errors;
  if (error) return { error: error.message, line: lineAt(Math.min(error.pos[0], text.trimEnd().length)) };
  if (!isYamlMap(document.contents)) {
    return document.contents ? { error: 'Expected "key: value"', line: firstLine } : { fields: [] };
  }

  const options = { maxAliasCount: LIMITS.agentYamlAliases };
  const read = (node: unknown, levels: number): Field[] => {
    if (isSeq(node)) return node.items.filter(isYamlMap).flatMap((item) => read(item, levels));
    if (!isYamlMap(node) || levels === 0) return [];
    return node.items.flatMap(({ key, value }) => {
      if (!isYamlScalar(key)) return [];
      const plain: unknown = isNode(value) ? value.toJS(document, options) : null;
      const own = field(String(key.value), lineAt(key.range?.[0] ?? 0), plain);
      if (own.key === '<<') return own.children;
      return isYamlMap(value) || isSeq(value) ? { ...own, children: read(value, levels - 1) } : own;
    });
  };
  try {
    if (deeperThan(document.toJS(options), LIMITS.agentYamlDepth)) {
      return { error: TOO_DEEP, line: firstLine, pastLimit: true };
    }
    return { fields: read(document.contents, FIELD_LEVELS) };
  } catch (thrown) {
    if (!messageOf(thrown).includes('Excessive alias')) return { error: messageOf(thrown), line: firstLine };
    return {
      error: `It uses more than ${LIMITS.agentYamlAliases} aliases`,
      line: firstLine,
      pastLimit: true,
    };
  }
}

/** Spares the parser, which recurses, the nesting that costs only a character a level. */
function opensTooDeep(text: string): boolean {
  let depth = 0;
  for (const [bracket] of text.matchAll(/[[\]{}]/g)) {
    depth = Math.max(0, depth + ('[{'.includes(bracket) ? 1 : -1));
    if (depth > LIMITS.agentYamlDepth) return true;
  }
  return new RegExp(`^ *(?:[-?:] +){${LIMITS.agentYamlDepth}}`, 'm').test(text);
}

function deeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => deeperThan(child, levels - 1));
}
