import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '../../contract/limits';
import { reportTo, type AgentDefinition, type Problem } from '../definition/definition';
import { idFrom } from '../definition/spelling';
import { toolClassOf } from '../definition/tool-names';
import { defineAgent } from './define';
import { FieldReader } from './field-reader';
import type { Field } from './fields';
import { splitDocument, type AgentDocument } from './markdown';
import { readOutline, type Outline } from './outline';
import { unreadableFile } from './yaml-block';

export type FileSource = 'claude' | 'github' | 'agentMd';

/** A file's text, or why it could not be had. */
export type Content = { text: string } | { refusal: string };

/** One definition as its source gave it, before ids are settled among all sources. */
export interface Entry {
  agent: AgentDefinition;
  /** Where its name is. */
  line: number;
  /** Where it lists those that it may delegate to. */
  targetsLine?: number;
  /** The id that its path gives it. */
  pathId?: string;
  problems: Problem[];
}

export interface AgentFile {
  /** Absent for project instructions and stray documents. */
  entry?: Entry;
  isLead: boolean;
  /** The `agent_delegation` blocks. */
  policy: Field[];
  problems: Problem[];
}

export const ROOT_FILE = 'AGENT.md';
export const TOO_LARGE = `The file is larger than ${LIMITS.agentFileBytes / 1024} KB`;
const STRAY_DOCUMENT =
  /^_?(readme|changelog|license|contributing|index|agents|claude)([._-][a-z]{2}([_-][a-z]{2})?)?\.md$/i;

export function sitsInAgentFolder(path: string): boolean {
  return /(^|\/)agents\/[^/]+\/agent\.md$/i.test(path);
}

function idOfPath(path: string): string {
  if (path === ROOT_FILE) return 'lead';
  const { name, dir } = posix.parse(path);
  return (
    idFrom(/^agent$/i.test(name) ? posix.basename(dir) : name.replace(/\.(agent|chatmode)$/i, '')) || 'agent'
  );
}

function open(content: Content): AgentDocument {
  const refuse = (why: string): AgentDocument => ({ fields: [unreadableFile(1, why)], prose: [], body: '' });
  if ('refusal' in content) return refuse(content.refusal);
  if (content.text.length > LIMITS.agentFileBytes) return refuse(TOO_LARGE);
  if (content.text.includes('\0')) return refuse('The file is not UTF-8 text. Save it as UTF-8');
  // Text that was copied from a terminal brings its colour codes along.
  return splitDocument(stripVTControlCharacters(content.text));
}

/** Project instructions may have a Tools section too, and list bash in it. */
function outlinesAgent({ lists, purpose }: Outline): boolean {
  const tools = lists.tools?.items.filter(toolClassOf).length ?? 0;
  return tools > 1 || (tools === 1 && (purpose ?? lists.skills) !== undefined);
}

/** Never throws, whatever the file holds. `path` is relative to the workspace folder. */
export function readAgentFile(
  path: string,
  source: FileSource,
  content: Content,
  editorTools: string[] = [],
): AgentFile {
  const problems: Problem[] = [];
  const report = reportTo(problems, path);
  const { fields, prose, body } = open(content);
  const policy = fields.filter((field) => field.meaning === 'policy');
  const reader = new FieldReader(
    fields.filter((field) => !policy.includes(field)),
    report,
  );
  const outline = readOutline(prose);
  const isRoot = path === ROOT_FILE;
  if (!isRoot)
    for (const { key, line } of policy)
      report('warning', line, `"${key}" counts only in the root ${ROOT_FILE}.`);
  const damaged = 'text' in content && !content.text.includes('\0') ? content.text.indexOf('\ufffd') : -1;
  if (damaged >= 0 && 'text' in content) {
    report(
      'warning',
      content.text.slice(0, damaged).split('\n').length,
      'Some characters are not UTF-8. Save the file as UTF-8.',
    );
  }

  const hasCapabilities =
    reader.has('capabilities', 'tools', 'deniedTools', 'domains', 'skills') || outlinesAgent(outline);
  const byPlace = source === 'agentMd' ? sitsInAgentFolder(path) : !STRAY_DOCUMENT.test(posix.basename(path));
  const bindsRequests = isRoot && reader.has('delegation', 'approvals');
  const isEmpty = fields.length === 0 && body === '';
  const declares = reader.has('name') || hasCapabilities || bindsRequests;
  // A README that shows how to write an agent is not one.
  const isAgent =
    byPlace ||
    (source === 'agentMd' ? declares : 'text' in content && /^\s*---/.test(content.text) && declares);
  if (byPlace && isEmpty) report('warning', 1, 'The file is empty, so it defines no agent.');
  if (!isAgent || isEmpty) return { isLead: false, policy, problems: isRoot || byPlace ? problems : [] };

  const pathId = idOfPath(path);
  const id = idFrom(reader.text('id') ?? reader.text('name') ?? '') || pathId;
  const agent = defineAgent({ id, source: path, reader, editorTools, outline, body });
  const [line = 1, targetsLine] = [reader.all('name')[0]?.line, reader.all('targets')[0]?.line];
  const entry = { agent, line, targetsLine, pathId, problems };
  return { entry, isLead: isRoot && (hasCapabilities || bindsRequests), policy, problems };
}
