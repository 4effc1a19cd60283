import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { isAbsolute, relative, resolve } from 'node:path';

export const SERVER_NAME = 'deputytools';

/** Each agent has its own way to name a server's tool. */
const OWN_TOOL = new RegExp(`^(mcp[_.]+)?${SERVER_NAME}[_./-]+\\w+$|^\\w+ \\(${SERVER_NAME} MCP Server\\)$`);
const PATH_KEYS = ['file_path', 'filePath', 'filepath', 'notebook_path', 'path'];
const SHELL = /(^|\/)(ba|z)?sh$/;
const TOOLS: Record<string, string> = {
  read: 'read_file',
  edit: 'edit_file',
  delete: 'delete_file',
  move: 'move_file',
  search: 'search',
  execute: 'run_command',
  fetch: 'web_fetch',
};

/** A runner's tool call, in the terms of Deputy's own tools. */
export interface Call {
  /** `tool` if Deputy has none like it. */
  tool: string;
  title: string;
  /** Absolute. */
  paths: string[];
  command?: string;
  url?: string;
  /** It calls one of the tools that Deputy serves, which judge and record themselves. */
  served: boolean;
}

const textIn = (value: unknown): string | undefined =>
  typeof value === 'string' && value ? value : undefined;

function commandIn(value: unknown): string | undefined {
  if (!Array.isArray(value)) return textIn(value);
  const [program, flag, script] = value.map(String);
  return value.length === 3 && SHELL.test(program ?? '') && /^-l?c$/.test(flag ?? '')
    ? script
    : value.join(' ');
}

export function readCall(update: ToolCallUpdate, folder: string): Call {
  const input: Record<string, unknown> = Object(update.rawInput);
  const title = update.title ?? update.name ?? 'A tool';
  const named = [
    ...(update.locations ?? []).map(({ path }) => path),
    ...(update.content ?? []).flatMap((each) => (each.type === 'diff' ? each.path : [])),
    ...PATH_KEYS.flatMap((key) => textIn(input[key]) ?? []),
  ];
  const executes = update.kind === 'execute';
  // Gemini names the server only in the call's id.
  const inId = update.kind === 'other' && update.toolCallId.startsWith(`mcp_${SERVER_NAME}_`);
  // The title of a command is the command, which the model can spell as it likes.
  const served = executes
    ? input.server === SERVER_NAME && input.command === undefined
    : inId || [update.name, title].some((name) => OWN_TOOL.test(name ?? ''));
  return {
    tool: TOOLS[update.kind ?? ''] ?? 'tool',
    title,
    paths: [...new Set(named.map((path) => resolve(folder, path)))],
    command: executes ? commandIn(input.command ?? input.cmd) : undefined,
    url: textIn(input.url),
    served,
  };
}

/** Relative to the folder, with forward slashes, if it is on the same drive. */
export function shortPath(folder: string, path: string): string {
  const way = relative(folder, path);
  return isAbsolute(way) ? path : way.replaceAll('\\', '/') || '.';
}
