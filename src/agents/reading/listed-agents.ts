import { messageOf } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { reportTo, type Problem, type Report } from '../definition/definition';
import { bareWord, idFrom, isMap } from '../definition/spelling';
import type { Content, Entry } from './agent-file';
import { defineAgent } from './define';
import { FieldReader } from './field-reader';
import { fieldsOf } from './fields';

export interface Listing {
  entries: Entry[];
  /** Those that belong to no entry. */
  problems: Problem[];
}

interface Item {
  key?: string;
  value: unknown;
  line: number;
}

function readItems(
  items: Item[],
  source: string,
  editorTools: string[],
  extend?: (entry: Entry, reader: FieldReader) => void,
): Listing {
  const listing: Listing = { entries: [], problems: [] };
  for (const [index, { key, value, line }] of items.slice(0, LIMITS.agents + 1).entries()) {
    const problems: Problem[] = [];
    const label =
      source === 'settings'
        ? `deputy.agents, entry ${index + 1}`
        : (key ?? `Entry ${index + 1}`).slice(0, 100);
    const report: Report = (severity, at, message) =>
      reportTo(problems, source)(severity, at, `${label}: ${message}`);
    const reader = new FieldReader(isMap(value) ? fieldsOf(value, line) : [], report);
    const id = idFrom(key ?? reader.text('id') ?? reader.text('name') ?? '');
    if (!isMap(value) || !id) {
      report(
        'error',
        line,
        'Expected an object with an id, such as {"id": "docs-writer", "tools": ["read"]}. It is skipped.',
      );
      listing.problems.push(...problems);
      continue;
    }
    const entry = { agent: defineAgent({ id, source, reader, editorTools }), line, problems };
    extend?.(entry, reader);
    listing.entries.push(entry);
  }
  return listing;
}

/** A repository may tune a model, but an option in words could name another model or address. */
function isTuning([key, value]: [string, unknown]): boolean {
  if (bareWord(key) === 'reasoningeffort') return typeof value === 'string' && /^[a-z]{1,10}$/.test(value);
  return typeof value === 'number' && !/model|port/i.test(key);
}

export function readSettingsAgents(
  values: unknown[],
  fromWorkspace: boolean,
  editorTools: string[],
): Listing {
  const items = values.map((value) => ({ value, line: 1 }));
  return readItems(items, 'settings', editorTools, ({ agent }, reader) => {
    const [field] = reader.all('parameters');
    if (!field) return;
    if (!isMap(field.value)) return reader.refuse(field, 'Expected an object');
    const options = Object.entries(field.value);
    const refused = fromWorkspace ? options.filter((option) => !isTuning(option)) : [];
    agent.modelOptions = Object.fromEntries(options.filter((option) => !refused.includes(option)));
    if (refused.length === 0) return;
    const keys = refused.map(([key]) => key).join(', ');
    reader.report(
      'warning',
      1,
      `Workspace settings may give only numeric parameters, so these are ignored: ${keys}. Move the agent to your user settings.`,
    );
  });
}

export function readRegistryFile(path: string, content: Content, editorTools: string[]): Listing {
  const refuse = (line: number, why: string): Listing => ({
    entries: [],
    problems: [{ file: path, line, severity: 'error', message: `The registry cannot be read. ${why}.` }],
  });
  if ('refusal' in content) return refuse(1, content.refusal);
  const { text } = content;
  if (text.includes('\0')) return refuse(1, 'The file is not UTF-8 text. Save it as UTF-8');
  let registry: unknown;
  try {
    registry = JSON.parse(text);
  } catch (error) {
    return refuse(
      lineOfFault(text, messageOf(error)),
      `It is not valid JSON: ${messageOf(error).replace(/\s+/g, ' ')}`,
    );
  }
  const agents = isMap(registry)
    ? Object.entries(registry).find(([key]) => bareWord(key) === 'agents')?.[1]
    : undefined;
  if (Array.isArray(agents))
    return readItems(
      agents.map((value: unknown) => ({ value, line: 1 })),
      path,
      editorTools,
    );
  if (!isMap(agents)) return refuse(1, 'Expected {"agents": {"id": {…}}}');
  const lines = linesOfObjects(text);
  const items = Object.entries(agents).map(([key, value]) => ({ key, value, line: lines.get(key) ?? 1 }));
  return readItems(items, path, editorTools);
}

/** The line at which each key that holds an object is first found. */
function linesOfObjects(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  for (const [index, line] of text.split('\n').entries()) {
    const key = /^\s*"([^"]*)"\s*:\s*\{/.exec(line)?.[1];
    if (key !== undefined && !lines.has(key)) lines.set(key, index + 1);
  }
  return lines;
}

/** JSON.parse gives no position for an unexpected token. It quotes the ten characters before it instead. */
function lineOfFault(text: string, message: string): number {
  const stated = /position (\d+)/.exec(message)?.[1];
  const quoted = /, \.\.\."(.{10})(.*?)"(?:\.\.\.)? is not valid/s.exec(message);
  const found = quoted ? text.indexOf(`${quoted[1]}${quoted[2]}`) + 10 : 0;
  return text.slice(0, stated ? Number(stated) : found).split('\n').length;
}
