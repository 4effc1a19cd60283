import * as vscode from 'vscode';
import { turnCaller } from '../../chat/caller';
import { SLASH_COMMANDS } from '../../chat/commands';
import { actAsParent } from '../../chat/parent';
import type { Reply } from '../../chat/reply';
import type { ChatTools } from '../../chat/tools';
import { DeputyError } from '../../contract/errors';
import { keyOf, type ModelMessage } from '../../models/model';
import { escapeMarkdown } from '../../review/escape';
import type { Engine } from '../../tasks/engine';
import type { Engines } from '../../tasks/engines';
import { cutMiddle } from '../../workers/cut';
import { pathIfWithin, uriOf } from '../resources';
import { pickEngine, readyToDelegate } from '../ui';
import { sessionOf } from './session';
import { signalOf } from './signal';

const TURNS_REMEMBERED = 10;
const TURN_CHARACTERS = 4_000;
const HELP = 'Ask me to hand work to agents, or use `/review`, `/investigate`, `/plan` or `/status`.';

function replyTo(stream: vscode.ChatResponseStream, engine: Engine): Reply {
  return {
    markdown: (text) => stream.markdown(`${text}\n\n`),
    progress: (text) => stream.progress(text),
    location: ({ path, line }) => {
      stream.anchor(new vscode.Location(uriOf(engine, path), new vscode.Position(line - 1, 0)));
      stream.markdown('\n\n');
    },
    button: (title, command, ...args) => stream.button({ title, command, arguments: args }),
  };
}

function historyOf({ history }: vscode.ChatContext): ModelMessage[] {
  return history.slice(-TURNS_REMEMBERED).flatMap((turn): ModelMessage[] => {
    if (turn instanceof vscode.ChatRequestTurn) {
      const text = `${turn.command ? `/${turn.command} ` : ''}${turn.prompt}`;
      return text.trim() ? [{ role: 'user', text: cutMiddle(text, TURN_CHARACTERS) }] : [];
    }
    const text = turn.response
      .map((part) => (part instanceof vscode.ChatResponseMarkdownPart ? part.value.value : ''))
      .join('');
    if (!text.trim()) return [];
    return [{ role: 'assistant', blocks: [{ kind: 'text', text: cutMiddle(text, TURN_CHARACTERS) }] }];
  });
}

/** The editor adds the open file and instruction files by itself, and the user did not attach those. */
function attachedUris({ references }: vscode.ChatRequest): vscode.Uri[] {
  return references.flatMap(({ id, value }) => {
    const uri = value instanceof vscode.Location ? value.uri : value;
    return uri instanceof vscode.Uri && !/^vscode\.(implicit|instructions|prompt)/.test(id) ? [uri] : [];
  });
}

export function participantHandler(engines: Engines, tools: ChatTools): vscode.ChatRequestHandler {
  return async (request, context, stream, token) => {
    const { command = '', prompt } = request;
    const slashCommand = SLASH_COMMANDS.get(command);
    if (!slashCommand && !prompt.trim()) return stream.markdown(HELP);
    try {
      const uris = attachedUris(request);
      const engine = await pickEngine(engines, uris[0]);
      if (!engine || (command !== 'status' && !(await readyToDelegate(engine))))
        return stream.markdown('Nothing was started.');
      const attachments = uris.flatMap((uri) => pathIfWithin(engine, uri) || []);
      const signal = signalOf(token);
      const reply = replyTo(stream, engine);
      if (slashCommand) return await slashCommand(engine, { prompt, attachments, signal }, reply);
      const caller = turnCaller(sessionOf(request.toolInvocationToken));
      const exchange = { prompt, history: historyOf(context), model: keyOf(request.model) };
      return await actAsParent(
        engine,
        tools,
        exchange,
        { caller, signal, attachments, folder: engine.folder },
        reply,
      );
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      if (!(error instanceof DeputyError)) throw error;
      return { errorDetails: { message: escapeMarkdown(error.message) } };
    }
  };
}
