import { cutEnd } from '../cut';
import type { Conversation } from './conversation';
import { messagesOf } from './history';
import { assignmentText, instructionsText, joinSections, rulesFor } from './prompt';
import type { ToolContext } from './tools/tool';

/** Pins the rules and the assignment, with a follow-up's earlier conversation between them. */
export async function open(conversation: Conversation, context: ToolContext, room: number): Promise<void> {
  const { assignment, host } = context;
  const [instructions, task] = await Promise.all([
    host.instructionsFor([...assignment.inputs, ...host.workspace.scope.patterns.map(pathInside)]),
    assignmentText(context, room),
  ]);
  const rules = joinSections(rulesFor(context, room), instructionsText(instructions, room));

  const earlier = messagesOf(assignment.history);
  const [first] = earlier;
  if (first?.role !== 'user') return conversation.pin({ role: 'user', text: joinSections(rules, task) });
  conversation.pin({
    role: 'user',
    text: joinSections(rules, `# The first task\n${cutEnd(first.text, room)}`),
  });
  conversation.add(...earlier.slice(1));
  conversation.pin({ role: 'user', text: task });
}

/** A path in the deepest folder that holds everything the pattern matches. */
function pathInside(pattern: string): string {
  return pattern.replace(/[^/]*[*?{].*$/s, '*');
}
