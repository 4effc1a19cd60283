const WORD = /[\p{L}\p{M}\p{N}]+/gu;

/** Keeps C, C++ and C# apart once punctuation is gone. */
export function wordsOf(text: string): string[] {
  const spelled = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\bc\+\+/g, 'cpp')
    .replace(/\b([cf])#/g, '$1sharp');
  return spelled.match(WORD) ?? [];
}

/** The same for `allowed-tools`, `Allowed Tools` and `allowedTools`. */
export function bareWord(text: string): string {
  return wordsOf(text).join('');
}

export function toId(name: string): string {
  return wordsOf(name.slice(0, 100)).join('-');
}

/** A name that is fit to be an id stays as it is. */
export function idFrom(name: string): string {
  return /^[a-z\d][a-z\d_.-]{0,99}$/.test(name) ? name : toId(name);
}

export function unique<Item>(items: Item[]): Item[] {
  return [...new Set(items)];
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isScalar(value: unknown): value is string | number | boolean {
  return ['string', 'number', 'boolean'].includes(typeof value);
}

export function toBoolean(value: unknown): boolean | undefined {
  const word = isScalar(value) ? String(value).trim() : '';
  if (/^(true|yes|on|1)$/i.test(word)) return true;
  return /^(false|no|off|0)$/i.test(word) ? false : undefined;
}

/** Accepts `300`, `"300"` and `300s`. */
export function toNumber(value: unknown): number | undefined {
  const digits = isScalar(value)
    ? /^(\d+(?:\.\d+)?) ?(?:s|secs?|seconds)?$/i.exec(String(value).trim())
    : null;
  return digits ? Number(digits[1]) : undefined;
}

/** Splits at commas and their like, but not inside parentheses. */
export function splitList(text: string): string[] {
  return (text.match(/(?:\([^()]*\)|[^,;|\n，、])+/g) ?? [])
    .map((item) => trimDecoration(item.trim().replace(/^[-*•] +/, '')))
    .filter(Boolean);
}

export function trimDecoration(item: string): string {
  const characters = [...item];
  const isContent = (character: string): boolean => !/[\s"'`“”‘’[\]]/.test(character);
  return characters.slice(characters.findIndex(isContent), characters.findLastIndex(isContent) + 1).join('');
}

/** Reads a list, a comma string or a map of booleans. Undefined when it is none of them. */
export function toList(value: unknown): { on: string[]; off: string[] } | undefined {
  const list = { on: [] as string[], off: [] as string[] };
  for (const item of Array.isArray(value) ? (value as unknown[]) : [value]) {
    if (item === null || item === undefined) continue;
    if (typeof item === 'string' || typeof item === 'number') list.on.push(...splitList(String(item)));
    else if (!isMap(item)) return undefined;
    else if (typeof item.name === 'string')
      list[toBoolean(item.enabled) === false ? 'off' : 'on'].push(item.name);
    else {
      for (const [name, flag] of Object.entries(item)) {
        const on = toBoolean(flag);
        if (on === undefined) return undefined;
        list[on ? 'on' : 'off'].push(name);
      }
    }
  }
  return list;
}
