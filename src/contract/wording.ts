const LABEL_CHARACTERS = 120;

/** "1 file", "1,200 files". */
export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function size(bytes: number): string {
  const megabytes = bytes / 1024 ** 2;
  if (megabytes >= 1024) return `${(megabytes / 1024).toFixed(1)} GB`;
  return megabytes >= 1 ? `${Math.round(megabytes)} MB` : `${Math.ceil(bytes / 1024)} KB`;
}

export function listed(names: string[]): string {
  return new Intl.ListFormat('en-GB').format(names);
}

/** One short line, fit to be a task's description. */
export function label(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ');
  if (line.length <= LABEL_CHARACTERS) return line;
  return `${[...line.slice(0, LABEL_CHARACTERS)].slice(0, -1).join('')}…`;
}

/** Control and direction characters could make a command read as another, so they are spelled out. */
export function spelledOut(subject: string): string {
  return subject.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
