import type { Report } from '../definition/definition';
import type { Listed } from '../definition/definition';
import { isScalar, toBoolean, toList, toNumber, trimDecoration } from '../definition/spelling';
import type { Field } from './fields';
import { misspelledKey, restricts, type Meaning } from './keys';

const GROUPS: (Meaning | undefined)[] = ['capabilities', 'delegation', 'group'];

/** Typed values from a definition's fields. Each value that will not do is reported at its line. */
export class FieldReader {
  /** The restrictions that could not be read. */
  readonly lost = new Set<Meaning>();
  private readonly fields: Field[];

  constructor(
    fields: Field[],
    readonly report: Report,
  ) {
    this.fields = fields.flatMap((field) => this.flatten(field));
    for (const field of this.fields) if (field.unreadable) this.refuse(field, field.unreadable);
  }

  has(...meanings: Meaning[]): boolean {
    return this.fields.some(({ meaning }) => meaning && meanings.includes(meaning));
  }

  all(meaning: Meaning): Field[] {
    return this.fields.filter((field) => field.meaning === meaning && !field.unreadable);
  }

  refuse({ key, meaning, line }: Field, why: string): void {
    const cause = `${key ? `"${key}"` : 'This definition'} cannot be read. ${why.replace(/\.$/, '')}.`;
    if (!meaning || !restricts(meaning)) return this.report('warning', line, `${cause} It is ignored.`);
    this.lost.add(meaning);
    this.report('error', line, `${cause} The agent has no tools until this is mended.`);
  }

  text(meaning: Meaning): string | undefined {
    const [field] = this.all(meaning);
    if (!field || field.value === null) return undefined;
    const parts: unknown[] = [field.value].flat();
    if (parts.every(isScalar)) return trimCurlyQuotes(parts.join(' ').trim()) || undefined;
    this.refuse(field, 'Expected text');
    return undefined;
  }

  list(field: Field): (Listed & { off: string[] }) | undefined {
    const list = toList(field.value);
    if (!list) this.refuse(field, 'Expected a list such as [a, b]');
    return list && { items: list.on, off: list.off, line: field.line };
  }

  words(meaning: Meaning): string[] {
    return this.all(meaning).flatMap((field) => this.list(field)?.items ?? []);
  }

  /** `safe` wins when it is stated once, and when a value is neither true nor false. */
  flag(meaning: Meaning, safe: boolean): boolean | undefined {
    const values = this.all(meaning).map((field) => readFlag(field, safe, this.report));
    return values.includes(safe) ? safe : values[0];
  }

  count(meaning: Meaning, least: number, most: number): number | undefined {
    const [field] = this.all(meaning);
    return field && readCount(field, least, most, this.report);
  }

  private flatten(field: Field, parent?: Meaning): Field[] {
    const guess = field.meaning ? undefined : misspelledKey(field.key);
    if (field.lacksColon)
      this.report('warning', field.line, `"${field.key}" has no colon after it. It is read as if it had.`);
    if (guess)
      this.report(
        'warning',
        field.line,
        `"${field.key}" looks misspelled. It is read as the key that it resembles.`,
      );
    const meaning = field.meaning ?? guess;
    if (meaning === 'enabled' && parent !== 'delegation') return [];
    const isRecord = meaning === 'capabilities' && Array.isArray(field.value);
    const children = GROUPS.includes(meaning) ? field.children : [];
    // In a list of capabilities, a name or a description is that capability's and not the agent's.
    const own = children.filter(
      (child) =>
        !isRecord || (child.meaning !== 'name' && child.meaning !== 'description' && child.meaning !== 'id'),
    );
    return [{ ...field, meaning }, ...own.flatMap((child) => this.flatten(child, meaning))];
  }
}

function trimCurlyQuotes(text: string): string {
  return /^[“‘].*[”’]$/s.test(text) ? trimDecoration(text) : text;
}

export function readFlag({ key, line, value }: Field, safe: boolean, report: Report): boolean {
  const flag = toBoolean(value);
  if (flag === undefined) report('warning', line, `"${key}" must be true or false. It is taken as ${safe}.`);
  return flag ?? safe;
}

export function readCount(
  { key, line, value }: Field,
  least: number,
  most: number,
  report: Report,
): number | undefined {
  const count = toNumber(value);
  if (count !== undefined && count >= least && count <= most) return Math.floor(count);
  report('warning', line, `"${key}" must be a number from ${least} to ${most}. It is ignored.`);
  return undefined;
}
