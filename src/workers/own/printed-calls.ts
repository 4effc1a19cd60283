const MARKUP = /<\|?(tool_calls?|function_calls?|function=|invoke name=|python_tag)|\[TOOL_CALLS\]/i;

/** Whether an answer spells out a tool call instead of making it, as weaker models do. */
export function printsToolCall(text: string, toolNames: string[]): boolean {
  const name = `(?:functions\\.)?(?:${toolNames.join('|')})`;
  const asJson = `"(?:name|tool|function|action)"\\s{0,9}:\\s{0,9}"${name}"`;
  const asCode = `^[ \\t]{0,9}${name} ?(?:\\(\\s{0,9}(?:[{"']|\\w+ ?[=:])|\\{\\s{0,9}")`;
  return MARKUP.test(text) || new RegExp(`${asJson}|${asCode}`, 'm').test(text);
}
