import { LIMITS } from '../../../contract/limits';
import { cutEnd } from '../../cut';
import { frameUntrusted } from '../../framing';
import type { ChildHost, ExternalTool } from '../../worker';
import type { Tool, ToolOutput } from './tool';

const NAME_CHARACTERS = 64;
/** Leaves room for the frame, which must not be cut off. */
const FOREIGN_CHARACTERS = LIMITS.toolResultCharacters * 0.75;

/** One of the editor's tools, as a child sees it. */
export function externalTool(tool: ExternalTool): Tool {
  return {
    name: tool.name.replace(/[^\w-]/g, '_').slice(0, NAME_CHARACTERS),
    toolClass: 'web',
    description: tool.description,
    inputSchema: tool.inputSchema ?? { type: 'object', properties: {} },
    call(input, { host }) {
      host.onEvent({ kind: 'action', text: `Using ${tool.name}` });
      return invokeIfApproved(tool, Object(input), host);
    },
  };
}

export async function invokeIfApproved(
  tool: ExternalTool,
  input: object,
  host: ChildHost,
): Promise<ToolOutput> {
  const subject = `${tool.name} ${JSON.stringify(input)}`;
  if (!(await host.approve({ kind: 'tool', subject }))) return declined(`Using ${tool.name}`);
  return { ok: true, text: foreignOutput(tool.name, await tool.invoke(input, host.signal)) };
}

export function foreignOutput(source: string, text: string): string {
  return frameUntrusted(source, cutEnd(text, FOREIGN_CHARACTERS));
}

export function declined(what: string): ToolOutput {
  return {
    ok: false,
    declined: true,
    text: `${what} was declined. Carry on without it, and say so in your report.`,
  };
}
