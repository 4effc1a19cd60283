import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '../contract/limits';

const HEAD_CHARACTERS = LIMITS.commandOutputCharacters / 4;
const ROOM_FOR_NOTE = 100;
const TAIL_CHARACTERS = LIMITS.commandOutputCharacters - HEAD_CHARACTERS - ROOM_FOR_NOTE;
const LIVE_MILLISECONDS = 50;
const LIVE_CHARACTERS = 8_192;

/** Keeps the start and the end of a command's output, and passes it on at a pace that a panel can show. */
export class Output {
  private head = '';
  private tail = '';
  private characters = 0;
  private unsent = '';
  private timer?: NodeJS.Timeout;

  constructor(private readonly onOutput?: (text: string) => void) {}

  add(text: string): void {
    this.characters += text.length;
    const room = HEAD_CHARACTERS - this.head.length;
    this.head += text.slice(0, room);
    this.tail = (this.tail + text.slice(room)).slice(-TAIL_CHARACTERS);

    if (!this.onOutput) return;
    this.unsent += text;
    if (this.unsent.length > LIVE_CHARACTERS) this.unsent = `\n[…]\n${this.unsent.slice(-LIVE_CHARACTERS)}`;
    this.timer ??= setTimeout(() => this.send(), LIVE_MILLISECONDS);
  }

  finish(): string {
    this.send();
    const omitted = this.characters - this.head.length - this.tail.length;
    const note = omitted > 0 ? `\n[${omitted} characters left out]\n` : '';
    return readable(this.head + note + this.tail);
  }

  private send(): void {
    clearTimeout(this.timer);
    const text = this.unsent;
    this.timer = undefined;
    this.unsent = '';
    if (text) this.onOutput?.(readable(text));
  }
}

/** A cut can fall inside a surrogate pair, and model providers refuse half of one. */
function readable(text: string): string {
  return stripVTControlCharacters(text).replace(/\p{Surrogate}/gu, '\uFFFD');
}
