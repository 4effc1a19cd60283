import * as vscode from 'vscode';
import { DeputyError } from '../../contract/errors';
import type { ExternalTool } from '../../workers/worker';
import { ifSupported } from '../optional';
import { tokenOf } from './cancellation';

/** The tools of the editor, its extensions and MCP servers. Deputy's own would let a child start children. */
export function editorTools(): ExternalTool[] {
  return (ifSupported('tools', () => Array.from(vscode.lm.tools)) ?? [])
    .filter(({ name }) => !name.startsWith('deputy_'))
    .map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
      invoke: (input, signal) => invoke(name, input, signal),
    }));
}

async function invoke(name: string, input: object, signal: AbortSignal): Promise<string> {
  const cancellation = tokenOf(signal);
  try {
    const result = await vscode.lm.invokeTool(
      name,
      { input, toolInvocationToken: undefined },
      cancellation.token,
    );
    return result.content.flatMap(textsOfPart).join('\n');
  } catch (error) {
    // With no chat to ask in, the editor confirms by dialog, and a refusal arrives as a cancellation.
    if (!(error instanceof Error && error.name === 'Canceled')) throw error;
    throw new DeputyError('invalid-request', `The user declined ${name}. Carry on without it.`);
  } finally {
    cancellation.dispose();
  }
}

function textsOfPart(part: unknown): string[] {
  if (part instanceof vscode.LanguageModelTextPart) return [part.value];
  return part instanceof vscode.LanguageModelPromptTsxPart ? [textsOfNode(part.value).join('')] : [];
}

/** Some built-in tools answer with a tree of prompt elements, whose leaves hold the text. */
function textsOfNode(node: unknown): string[] {
  if (typeof node !== 'object' || node === null) return [];
  if (!('text' in node) || typeof node.text !== 'string') return Object.values(node).flatMap(textsOfNode);
  return ['lineBreakBefore' in node && node.lineBreakBefore ? `\n${node.text}` : node.text];
}
