import { TOOL_CLASSES, type ToolClass } from '../../contract/agent';
import type { AgentDefinition, Listed, Report } from '../definition/definition';
import { bareWord, splitList, unique } from '../definition/spelling';
import { editorToolsNamed, singleToolOf, splitArgument, toolClassOf } from '../definition/tool-names';

export interface ToolDeclarations {
  /** A tool must be in every one of these. */
  allowed: Listed[];
  denied: Listed[];
  limitations: string[];
}

export type ToolGrant = Pick<
  AgentDefinition,
  'tools' | 'removedTools' | 'commandPatterns' | 'editorTools' | 'unenforced'
> & {
  /** From `Task(a, b)`. */
  targets?: string[];
};

type Allowance = Pick<ToolGrant, 'tools' | 'commandPatterns' | 'editorTools' | 'targets'>;

const EVERY_EDITOR_TOOL = 'editor_tools';
const NAMES_SHOWN = 8;

/** What each enforced limitation denies. */
const LIMITATIONS: [RegExp, string[]][] = [
  [/^nowebsearch(es)?$/, ['web_search']],
  [
    /^no(externalapis?|(external)?apicalls?|network(access)?|internet(access)?|webaccess)$/,
    ['web', EVERY_EDITOR_TOOL],
  ],
  [/^no(filedelet(e|ion)|deletefiles?)$/, ['delete_file']],
  [/^(readonly|nofile(writes?|edits?|modifications?))$/, ['write']],
  [/^no(code|command|shell)execution$/, ['exec']],
];

/** Empty for a limitation that names no tool. */
export function toolsDeniedBy(limitation: string): string[] {
  const word = bareWord(limitation);
  const named = word.startsWith('no') && toolClassOf(word.slice(2)) ? [word.slice(2)] : [];
  return LIMITATIONS.find(([pattern]) => pattern.test(word))?.[1] ?? named;
}

/** `Read Grep Bash(git *)` is three tools, but "no Write" is not a grant of Write. */
function namesIn(item: string, lenient: boolean): string[] {
  const words = item.match(/[^\s(]+(?: ?\([^()]*\))?/g) ?? [];
  const areNames = lenient || words.every((word) => toolClassOf(word) ?? /[_/]|[a-z][A-Z]/.test(word));
  const isOneName = /^[\w -]+$/.test(item) && toolClassOf(item) !== undefined;
  const names = areNames && !isOneName ? words : [item];
  return names.flatMap((name) =>
    /^(read\/write|write\/edit|edit\/write)$/i.test(name) ? name.split('/') : name,
  );
}

function toCommandPattern(argument: string): string {
  return argument.replace(/:\*$/, ' *').replace(/\s+/g, ' ');
}

function allow({ items, line }: Listed, available: string[], report: Report): Allowance {
  const whole = new Set<ToolClass>();
  const limited = { exec: [] as string[], delegate: [] as string[] };
  const editorTools: string[] = [];
  const unknown: string[] = [];
  for (const item of unique(items.flatMap((each) => namesIn(each, false)))) {
    const tool = toolClassOf(item);
    const { argument = '*' } = splitArgument(item);
    if (/^(\*|all)$/i.test(item)) TOOL_CLASSES.forEach((each) => whole.add(each));
    else if (!tool) {
      const found = editorToolsNamed(item, available);
      editorTools.push(...found);
      if (found.length === 0 && !/^none$/i.test(item)) unknown.push(item);
    } else if (/^\*+$/.test(argument)) whole.add(tool);
    else if (tool === 'exec') limited.exec.push(...splitList(argument).map(toCommandPattern));
    else if (tool === 'delegate') limited.delegate.push(...splitList(argument));
    else
      report(
        'warning',
        line,
        `Deputy cannot enforce the limit in ${item}, so it grants nothing. Use a task's scope to limit paths.`,
      );
  }
  if (unknown.length > 0) {
    const more = unknown.length > NAMES_SHOWN ? ` and ${unknown.length - NAMES_SHOWN} more` : '';
    const names = unknown
      .slice(0, NAMES_SHOWN)
      .map((name) => name.slice(0, 60))
      .join(', ');
    report(
      whole.size > 0 ? 'info' : 'warning',
      line,
      `Unknown tools grant nothing: ${names}${more}. Deputy knows ${TOOL_CLASSES.join(', ')} and the editor's own tools.`,
    );
  }
  const only = (tool: keyof typeof limited): string[] | undefined =>
    whole.has(tool) || limited[tool].length === 0 ? undefined : limited[tool];
  const tools = TOOL_CLASSES.filter(
    (tool) => whole.has(tool) || ((tool === 'exec' || tool === 'delegate') && only(tool)),
  );
  return {
    tools,
    editorTools: unique(editorTools),
    commandPatterns: only('exec'),
    targets: only('delegate'),
  };
}

/** Undefined stands for no limit. */
export function inBoth<Item>(a: Item[] | undefined, b: Item[] | undefined): Item[] | undefined {
  return a && b ? a.filter((item) => b.includes(item)) : (a ?? b);
}

function intersect(a: Allowance, b: Allowance): Allowance {
  return {
    tools: inBoth(a.tools, b.tools) ?? [],
    editorTools: inBoth(a.editorTools, b.editorTools) ?? [],
    commandPatterns: inBoth(a.commandPatterns, b.commandPatterns),
    targets: inBoth(a.targets, b.targets),
  };
}

function couldMatchSameCommand(a: string, b: string): boolean {
  const [startA = '', startB = ''] = [a, b].map((pattern) => pattern.split('*')[0]?.trim());
  return startA.startsWith(startB) || startB.startsWith(startA);
}

/** Whatever is unclear comes out as less, never as more. */
export function grantTools(declared: ToolDeclarations, available: string[], report: Report): ToolGrant {
  const allowances = declared.allowed.map((list) => allow(list, available, report));
  const grant: ToolGrant = {
    ...(allowances.length > 0 ? allowances.reduce(intersect) : { tools: [...TOOL_CLASSES], editorTools: [] }),
    removedTools: [],
    unenforced: declared.limitations.filter((limitation) => toolsDeniedBy(limitation).length === 0),
  };
  const remove = (tools: ToolClass[]): void =>
    void (grant.tools = grant.tools.filter((tool) => !tools.includes(tool)));

  const byLimitation = { items: declared.limitations.flatMap(toolsDeniedBy), line: 1 };
  if (byLimitation.items.includes(EVERY_EDITOR_TOOL)) grant.editorTools = [];
  for (const { items, line } of [...declared.denied, byLimitation]) {
    for (const item of unique(items.flatMap((each) => namesIn(each, true)))) {
      const tool = toolClassOf(item);
      const single = singleToolOf(item);
      const { argument } = splitArgument(item);
      const named = editorToolsNamed(item, grant.editorTools);
      grant.editorTools = item === '*' ? [] : grant.editorTools.filter((each) => !named.includes(each));
      if (item === '*') remove([...TOOL_CLASSES]);
      else if (single) grant.removedTools = unique([...grant.removedTools, single]);
      else if (tool === 'exec' && argument && grant.commandPatterns) {
        const denied = splitList(argument).map(toCommandPattern);
        grant.commandPatterns = grant.commandPatterns.filter(
          (pattern) => !denied.some((each) => couldMatchSameCommand(pattern, each)),
        );
      } else if (tool) {
        if (argument && grant.tools.includes(tool)) {
          report(
            'warning',
            line,
            `Deputy cannot deny only ${item}, so all ${tool} tools are removed. List what is allowed instead.`,
          );
        }
        remove([tool]);
      }
    }
  }

  // Either web tool can do the other's job, so one outlives the other only when it is named.
  const named = declared.allowed.flatMap(({ items }) => items.map(singleToolOf));
  const web = ['web_fetch', 'web_search'];
  const kept = web.filter((tool) => !grant.removedTools.includes(tool));
  if (kept.length < web.length && !kept.some((tool) => named.includes(tool))) remove(['web']);
  if (grant.commandPatterns?.length === 0) remove(['exec']);
  if (!grant.tools.includes('exec')) grant.commandPatterns = undefined;
  return grant;
}
