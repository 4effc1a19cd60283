import { textsOf } from '../../models/model';
import type { Conversation } from './conversation';
import { assignmentText, instructionsText, retryText } from './prompt';
import { rulesFor } from './rules';
import { joinSections } from './sections';
import type { ToolContext } from './tools/tool';

/** The project's instructions for these paths, but for those that the conversation already holds. */
export async function newInstructions(
  conversation: Conversation,
  { host }: ToolContext,
  paths: string[],
  room: number,
): Promise<string> {
  const files = await host.instructionsFor(paths);
  const said = conversation.messages.filter((message) => 'text' in message).flatMap(textsOf);
  const isNew = (file: (typeof files)[number]): boolean =>
    !said.some((text) => text.includes(instructionsText([file], Infinity)));
  return instructionsText(files.filter(isNew), room);
}

/**
 * Adds the assignment to the conversation, and returns the rules. Whatever differs between tasks is in the
 * assignment, so that a follow-up's requests begin as the earlier ones did.
 */
export async function open(conversation: Conversation, context: ToolContext, room: number): Promise<string> {
  const { assignment, host } = context;
  const rules = joinSections(
    rulesFor(assignment, room),
    instructionsText(await host.instructionsFor([]), room),
  );
  const text = assignment.prompt;
  const isAssignment = conversation.entries.some((entry) => entry.kind === 'prompt' && entry.text === text);
  if (assignment.earlierAttempt?.own && isAssignment) {
    conversation.add({ kind: 'prompt', text, sent: retryText(context, room), adds: true });
    return rules;
  }

  const paths = [...assignment.inputs, ...host.workspace.scope.patterns.map(pathInside)];
  const withOutline = !conversation.entries.some((entry) => entry.kind === 'prompt' && entry.sent);
  const sections = await Promise.all([
    newInstructions(conversation, context, paths, room),
    assignmentText(context, room, { withOutline }),
  ]);
  conversation.add({ kind: 'prompt', text, sent: joinSections(...sections) });
  return rules;
}

/** A path in the deepest folder that holds everything the pattern matches. */
function pathInside(pattern: string): string {
  return pattern.replace(/[^/]*[*?{].*$/s, '*');
}
