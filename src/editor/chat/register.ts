import * as vscode from 'vscode';
import { outsideCaller } from '../../chat/caller';
import { TOOL_NAMES } from '../../chat/tool-specs';
import type { ToolName } from '../../chat/tool-specs';
import { ChatTools } from '../../chat/tools';
import { label } from '../../contract/wording';
import { escapeMarkdown } from '../../review/escape';
import type { Engines } from '../../tasks/engines';
import { settleBudget } from '../models/budget';
import { registerIfSupported } from '../optional';
import { participantHandler } from './participant';
import { sessionOf } from './session';
import { signalOf } from './signal';

type Shown = { description?: unknown; agent?: unknown };

const DOING: Record<ToolName, (input: Shown) => string> = {
  deputy_task: ({ description }) => `Starting a child: ${description}`,
  deputy_wait: () => 'Waiting for children',
  deputy_delegate: ({ agent, description }) => `Delegating to ${agent}: ${description}`,
  deputy_agents: () => 'Listing agents',
  deputy_peer: ({ agent }) => `Talking to ${agent}`,
};

const STARTS_WORK: ToolName[] = ['deputy_task', 'deputy_delegate', 'deputy_peer'];

function editorTool(engines: Engines, tools: ChatTools, name: ToolName): vscode.LanguageModelTool<Shown> {
  return {
    prepareInvocation: ({ input }) => ({
      invocationMessage: new vscode.MarkdownString(escapeMarkdown(label(DOING[name](input)))),
    }),
    invoke: async ({ input, toolInvocationToken }, token) => {
      if (STARTS_WORK.includes(name) && !(await settleBudget(await engines.openOrFirst()))) {
        throw new vscode.CancellationError();
      }
      const call = { caller: outsideCaller(sessionOf(toolInvocationToken)), signal: signalOf(token) };
      return new vscode.LanguageModelToolResult([
        new vscode.LanguageModelTextPart(await tools.run(name, input, call)),
      ]);
    },
  };
}

export function registerChat(context: vscode.ExtensionContext, engines: Engines): vscode.Disposable {
  const tools = new ChatTools(engines, context.asAbsolutePath('media/chat'));
  const participate = (): vscode.Disposable =>
    Object.assign(vscode.chat.createChatParticipant('deputy.chat', participantHandler(engines, tools)), {
      iconPath: vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png'),
    });
  return vscode.Disposable.from(
    registerIfSupported('chat participants', participate),
    ...TOOL_NAMES.map((name) =>
      registerIfSupported(`the tool ${name}`, () =>
        vscode.lm.registerTool(name, editorTool(engines, tools, name)),
      ),
    ),
  );
}
