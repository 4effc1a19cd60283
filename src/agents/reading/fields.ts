import {
  isCollection,
  isMap as isYamlMap,
  isNode,
  isScalar as isYamlScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from 'yaml';
import type { Document } from 'yaml';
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
  lacksColon?: boolean;
}

export type Parsed = { fields: Field[] } | { error: string; line: number; pastLimit?: boolean };

/** Fields deeper than this mean nothing to Deputy. */
const FIELD_LEVELS = 4;
const CLOSERS: Record<string, string> = { '[': ']', '{': '}', '"': '"', "'": "'" };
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
  if (error) {
    const at = Math.min(error.pos[0], text.trimEnd().length);
    const open = unclosedIn(document, text);
    return open === undefined || open > at
      ? { error: error.message, line: lineAt(at) }
      : { error: `The ${text[open]} on this line is never closed`, line: lineAt(open) };
  }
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

/** Where a bracket or quote opens that nothing closes. The parser reports only where it gave up. */
function unclosedIn(document: Document, text: string): number | undefined {
  let open: number | undefined;
  visit(document, (_key, node) => {
    if (!isNode(node) || !node.range || (isCollection(node) && !node.flow)) return;
    const source = text.slice(node.range[0], node.range[1]).trimEnd();
    const closer = CLOSERS[source.charAt(0)];
    if (closer && !source.slice(1).endsWith(closer)) open = node.range[0];
  });
  return open;
}

/** The parser recurses, so a long run of opening brackets would overflow its stack. */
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
