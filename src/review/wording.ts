const LABEL_CHARACTERS = 120;

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** One short line, fit to be a task's description. */
export function label(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ');
  if (line.length <= LABEL_CHARACTERS) return line;
  return `${[...line.slice(0, LABEL_CHARACTERS)].slice(0, -1).join('')}…`;
}

/** Markdown that shows the text as it is, on one line: no links, images or HTML. */
export function escapeMarkdown(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~&#$]|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}

/** A code block that its text cannot close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
