import { APPROVAL_MODES, strictest, type ApprovalMode } from '../../contract/agent';
import { runnerKey } from '../../models/runners';
import { COMPLEXITIES, toComplexity, unrestrictedAgent } from '../definition/definition';
import type { AgentDefinition, Complexity } from '../definition/definition';
import { bareWord, isMap, isScalar, toBoolean, toList, unique } from '../definition/spelling';
import { toolClassOf } from '../definition/tool-names';
import { grantTools, inBoth, type ToolDeclarations } from '../rights/tool-grants';
import type { FieldReader } from './field-reader';
import type { Field } from './fields';
import type { Outline } from './outline';
import { MOST_SECONDS } from './policy';

const MOST_RETRIES = 10;
const MOST_ROUNDS = 500;
const MOST_WORDS = 200;
const DESCRIPTION_CHARACTERS = 4_000;
const DERIVED_DESCRIPTION_CHARACTERS = 300;

export interface Material {
  id: string;
  source: string;
  reader: FieldReader;
  editorTools: string[];
  outline?: Outline;
  body?: string;
}

/** Gives one definition from any source its meaning. */
export function defineAgent({
  id,
  source,
  reader,
  editorTools,
  outline = { lists: {} },
  body,
}: Material): AgentDefinition {
  const base = unrestrictedAgent(id, source);
  const stated = (words: string[], listed: string[] = []): string[] =>
    unique(words.length > 0 ? words : listed);
  const limitations = unique([...reader.words('limitations'), ...(outline.lists.limitations?.items ?? [])]);
  if (reader.flag('readOnly', true) || /^(plan|read.?only)$/i.test(reader.text('permissionMode') ?? '')) {
    limitations.push('read_only');
  }
  const { targets, ...grant } = grantTools(
    { ...declaredTools(reader, outline), limitations },
    editorTools,
    reader.report,
  );
  for (const { key, line } of reader.all('neverRun'))
    reader.report('info', line, `Deputy never runs "${key}".`);

  const derived = (outline.purpose ?? outline.opening)?.slice(0, DERIVED_DESCRIPTION_CHARACTERS);
  const name = reader.text('name') ?? outline.title ?? id;
  const agent: AgentDefinition = {
    ...base,
    ...grant,
    name: oneLine(name).slice(0, 100),
    description: oneLine((reader.text('description') ?? derived ?? name).slice(0, DESCRIPTION_CHARACTERS)),
    instructions: body ?? reader.text('instructions') ?? '',
    domains: stated(reader.words('domains'), outline.lists.domains?.items).slice(0, MOST_WORDS),
    skills: stated(
      declaredSkills(reader),
      reader.has('description') ? [] : outline.lists.skills?.items,
    ).slice(0, MOST_WORDS),
    limitations,
    maxComplexity: declaredComplexity(reader),
    maxRounds: reader.count('maxRounds', 1, MOST_ROUNDS),
    delegation: {
      enabled:
        (reader.flag('enabled', false) ?? true) &&
        !reader.all('delegation').some((field) => switchesOff(field, reader)),
      autoDelegate: reader.flag('autoDelegate', false) ?? base.delegation.autoDelegate,
      notifyUser: reader.flag('notifyUser', true) ?? base.delegation.notifyUser,
      allowedTargets: declaredTargets(reader).reduce(inBoth, targets),
      timeoutSeconds: reader.count('timeout', 1, MOST_SECONDS),
      maxRetries: reader.count('maxRetries', 0, MOST_RETRIES) ?? base.delegation.maxRetries,
    },
    approvals: declaredApprovals(reader),
    allowLlmSelection: reader.flag('allowLlmSelection', false),
    models: [
      ...reader.words('runner').map(runnerKey),
      ...reader.words('model').filter((model) => !/^(inherit|default|auto)$/i.test(model)),
    ],
  };
  if (reader.lost.size === 0) return agent;
  const enabled = agent.delegation.enabled && !reader.lost.has('delegation') && !reader.lost.has('targets');
  const nothing = { tools: [], editorTools: [], commandPatterns: undefined };
  return {
    ...agent,
    ...nothing,
    broken: true,
    approvals: 'decline',
    delegation: { ...agent.delegation, enabled },
  };
}

/** Descriptions often hold `\n` as two characters. */
function oneLine(text: string): string {
  return text.replace(/(?:\\n|\s)+/g, ' ').trim();
}

function switchesOff(field: Field, reader: FieldReader): boolean {
  if (field.children.length > 0 || field.value === null || isMap(field.value)) return false;
  const on = toBoolean(field.value);
  if (on === undefined) reader.refuse(field, 'Expected keys such as "enabled: true" below it');
  return !on;
}

function declaredTools(reader: FieldReader, { lists }: Outline): Omit<ToolDeclarations, 'limitations'> {
  const allowed: ToolDeclarations['allowed'] = [];
  const denied: ToolDeclarations['denied'] = lists.denied ? [lists.denied] : [];
  const permit = (field: Field): void => {
    const list = reader.list({ ...field, meaning: 'tools' });
    if (!list) return;
    if (field.value === null)
      reader.report('warning', field.line, `"${field.key}" is empty, so the agent has no tools.`);
    // A map that only switches tools off, as in {write: false}, is meant to leave reading on.
    allowed.push(list.items.length === 0 && list.off.length > 0 ? { ...list, items: ['read'] } : list);
    denied.push({ ...list, items: list.off });
  };
  const forbid = (field: Field): void => {
    const list = reader.list({ ...field, meaning: 'deniedTools' });
    if (list) denied.push(list);
  };
  const readHalves = ({ children }: Field): boolean => {
    const allows = children.filter(({ key }) => /^(allow|allowed|include|allowedtools)$/.test(bareWord(key)));
    const denies = children.filter(
      ({ key, meaning }) =>
        meaning === 'deniedTools' || /^(deny|denied|disallowed|exclude)$/.test(bareWord(key)),
    );
    allows.forEach(permit);
    denies.forEach(forbid);
    return allows.length + denies.length > 0 && allows.length + denies.length === children.length;
  };

  for (const field of reader.all('tools')) if (!readHalves(field)) permit(field);
  reader.all('deniedTools').forEach(forbid);
  for (const field of [...reader.all('permissions'), ...reader.all('capabilities')]) {
    if (field.meaning === 'permissions') readHalves(field);
    const refused = field.children.filter(
      ({ value }) =>
        toBoolean(value) === false ||
        /^(deny|none)$/i.test(String(isMap(value) ? value['*'] : isScalar(value) && value)),
    );
    denied.push({ items: refused.map(({ key }) => key), line: field.line });
  }
  // Beside front matter, a Tools section is often about linters and frameworks.
  const isAboutDeputy = !reader.has('description') || lists.tools?.items.some(toolClassOf);
  if (lists.tools && !reader.has('tools') && isAboutDeputy) allowed.push(lists.tools);
  return { allowed, denied };
}

function declaredSkills(reader: FieldReader): string[] {
  const lists = reader.all('capabilities').filter(({ value }) => !isMap(value));
  return [...reader.words('skills'), ...lists.flatMap(({ value }) => toList(value)?.on ?? [])];
}

function declaredTargets(reader: FieldReader): (string[] | undefined)[] {
  return reader.all('targets').map((field) => {
    const items = reader.list(field)?.items ?? [];
    return items.includes('*') ? undefined : items;
  });
}

function declaredComplexity(reader: FieldReader): Complexity | undefined {
  const [field] = reader.all('maxComplexity');
  const complexity = toComplexity(reader.text('maxComplexity'));
  if (field && !complexity) reader.refuse(field, `Expected one of ${COMPLEXITIES.join(', ')}`);
  return complexity;
}

function declaredApprovals(reader: FieldReader): ApprovalMode | undefined {
  const [first, ...others] = reader.all('approvals').map(({ key, line, value }) => {
    const mode = APPROVAL_MODES.find((each) => isScalar(value) && each === bareWord(String(value)));
    if (!mode)
      reader.report('warning', line, `"${key}" must be run, ask or decline. It is taken as decline.`);
    return mode ?? 'decline';
  });
  return first && strictest(first, ...others);
}
