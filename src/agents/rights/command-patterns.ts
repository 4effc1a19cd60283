import type { AgentDefinition } from '../definition/definition';

/**
 * Whatever lets sh, cmd or PowerShell start a second command or redirect one. The three disagree on
 * quoting, so quotes excuse nothing.
 */
const SHELL_SYNTAX = /[;&|<>`$(){}\n\r]|%\w+(?::[^%]*)?%/;

export function commandAllowed(agent: AgentDefinition, command: string): boolean {
  if (!agent.tools.includes('exec')) return false;
  if (!agent.commandPatterns) return true;
  const typed = command.trim().replace(/[ \t]+/g, ' ');
  return agent.commandPatterns.some((pattern) => {
    if (!pattern.includes('*')) return pattern === typed;
    return !SHELL_SYNTAX.test(typed) && (pattern === `${typed} *` || fits(pattern, typed));
  });
}

function fits(pattern: string, command: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop() ?? '';
  if (!command.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    const found = command.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return command.slice(position).endsWith(last);
}
