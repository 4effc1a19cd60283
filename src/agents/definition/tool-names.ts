import { TOOL_CLASSES, type ToolClass } from '../../contract/agent';
import { bareWord } from './spelling';

const NAMES: Record<ToolClass, string> = {
  read: 'read grep glob ls search codebase usages changes read_file list_files git_read',
  write: 'write edit multiEdit editFiles new edit_file write_file move_file delete_file request_scope',
  exec: 'exec bash shell execute runCommands runTasks runTests run_command run_checks',
  web: 'web web_fetch web_search fetch',
  delegate: 'delegate task agent sessions_spawn',
};

const CLASSES = new Map(
  TOOL_CLASSES.flatMap((tool) => NAMES[tool].split(' ').map((name) => [bareWord(name), tool] as const)),
);

/** The child's tools that can be taken away while the rest of their class stays. */
const SINGLE_TOOLS = new Map(
  Object.entries({
    grep: 'search',
    glob: 'list_files',
    ls: 'list_files',
    listfiles: 'list_files',
    gitread: 'git_read',
    movefile: 'move_file',
    deletefile: 'delete_file',
    requestscope: 'request_scope',
    websearch: 'web_search',
    webfetch: 'web_fetch',
    fetch: 'web_fetch',
  }),
);

/** `Bash(git *)` is the name `Bash` with the argument `git *`. */
export function splitArgument(tool: string): { name: string; argument?: string } {
  const open = tool.indexOf('(');
  if (open < 0) return { name: tool.trim() };
  return {
    name: tool.slice(0, open).trim(),
    argument: tool
      .slice(open + 1)
      .replace(/\)$/, '')
      .trim(),
  };
}

/** A name in a tool set, such as `edit/editFiles`, has the class of its set. */
export function toolClassOf(name: string): ToolClass | undefined {
  const [set = ''] = splitArgument(name).name.split('/');
  return set.includes('*') ? undefined : CLASSES.get(bareWord(set));
}

export function singleToolOf(name: string): string | undefined {
  return SINGLE_TOOLS.get(bareWord(splitArgument(name).name));
}

/** An MCP tool is `mcp__server__tool` or `server/tool` in a file, and `mcp_server_tool` in the editor. */
export function editorToolsNamed(name: string, available: string[]): string[] {
  const spell = (text: string): string => text.toLowerCase().replace(/[-_/. ]+/g, '_');
  const wanted = spell(name.includes('/') ? `mcp_${name}` : name);
  const isServer = /^mcp_.+_\*$/.test(wanted);
  return available.filter((tool) => {
    const spelled = spell(tool);
    return (
      spelled === spell(name) || (isServer ? spelled.startsWith(wanted.slice(0, -1)) : spelled === wanted)
    );
  });
}
