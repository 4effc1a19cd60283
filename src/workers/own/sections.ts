export type Line = string | false | undefined;

export const section = (title: string, body: string | undefined): string =>
  body?.trim() ? `# ${title}\n${body}` : '';

export const bullets = (lines: Line[] = []): string =>
  lines.flatMap((line) => (line ? `- ${line}` : [])).join('\n');

export const joinSections = (...sections: Line[]): string => sections.filter(Boolean).join('\n\n');
