import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DeputyError } from '../../../contract/errors';
import { Emitter } from '../../../contract/events';
import { parseJson } from '../../../store/journal-lines';
import type { Bulletins } from '../../../store/windows/bulletins';
import type { Postbox } from '../../../store/windows/postbox';
import { isGenuine } from '../../../store/windows/seal';
import type { Change } from '../../state/changes';
import { samePlace } from '../../state/record';
import type { Place } from '../../state/record';
import type { Live } from '../conversations';
import { requireOffered } from '../questions';
import type { Answer, Question } from '../questions';
import { bulletinSchema, questionSchema } from './bulletin';
import type { Bulletin, Letter } from './bulletin';

const NOT_OURS =
  'It was asked under another DEPUTY_HOME or user, or has been altered. Answer it where it was asked.';

/** A task that runs in another window has moved on. `entries` is the length of its transcript. */
export interface Advance {
  task: string;
  entries: number;
}

interface Card {
  window: string;
  text: string;
  question: Question;
}

function cardsOf(window: string, { questions }: Bulletin): Card[] {
  return questions.flatMap((sealed) => {
    const asked = questionSchema.safeParse(parseJson(sealed.text)).data;
    if (!asked) return [];
    const question = isGenuine(sealed) ? asked : { ...asked, detail: NOT_OURS, answers: [] };
    return [{ window, text: sealed.text, question }];
  });
}

/** What the other live windows on this repository show, and the way to reply to them. */
export class OtherWindows {
  private readonly changed = new Emitter<Change>();
  readonly onDidChange = this.changed.event;
  private readonly advanced = new Emitter<Advance>();
  readonly onDidAdvance = this.advanced.event;
  private cards: Card[] = [];
  private tasks = new Map<string, Bulletin['tasks'][number]>();
  private unsaved: string[] = [];
  private readonly answered = new Set<string>();

  /** `editor` is the id under which this process publishes its own unsaved files. */
  constructor(
    private readonly bulletins: Bulletins,
    private readonly postbox: Postbox,
    private readonly here: { stateDir: string; place: Place; editor: string },
  ) {}

  live(task: string): Live | undefined {
    return this.tasks.get(task)?.live;
  }

  questions(): Question[] {
    return this.cards.map(({ question }) => question).filter(({ id }) => !this.answered.has(id));
  }

  /** Real, absolute paths, as they are at this moment. */
  async unsavedFiles(): Promise<string[]> {
    return this.unsavedIn(await this.read());
  }

  /** Does nothing for a card that has gone. The promise tells whether the answer arrived. */
  answer(id: string, answer: Answer): Promise<void> {
    const card = this.cards.find(({ question }) => question.id === id);
    if (!card || this.answered.has(id)) return Promise.resolve();
    if (card.question.answers.length === 0) throw new DeputyError('invalid-request', NOT_OURS);
    requireOffered(card.question, answer);
    const delivery = this.send(card.window, { kind: 'answer', card: card.text, answer });
    this.answered.add(id);
    this.changed.fire({ kind: 'questions' });
    return delivery.catch((error: unknown) => {
      this.answered.delete(id);
      this.changed.fire({ kind: 'questions' });
      throw error;
    });
  }

  send(window: string, letter: Letter): Promise<void> {
    return this.postbox.send(window, letter);
  }

  async refresh(): Promise<void> {
    const all = await this.read();
    const { cards, tasks, unsaved } = this;
    const near = all.filter(([, { place }]) => place && samePlace(place, this.here.place));
    this.cards = near.flatMap(([window, bulletin]) => cardsOf(window, bulletin));
    this.tasks = new Map(near.flatMap(([, bulletin]) => bulletin.tasks.map((task) => [task.id, task])));
    this.unsaved = this.unsavedIn(all);

    if (!isDeepStrictEqual(cards, this.cards)) this.changed.fire({ kind: 'questions' });
    if (!isDeepStrictEqual(unsaved, this.unsaved)) this.changed.fire({ kind: 'gate' });
    for (const id of new Set([...tasks.keys(), ...this.tasks.keys()])) {
      const now = this.tasks.get(id);
      if (isDeepStrictEqual(tasks.get(id), now)) continue;
      this.changed.fire({ kind: 'live', id });
      this.advanced.fire({ task: id, entries: now?.entries ?? 0 });
    }
  }

  private async read(): Promise<[window: string, Bulletin][]> {
    return [...(await this.bulletins.read())].flatMap(([window, json]) => {
      const bulletin = bulletinSchema.safeParse(json).data;
      return bulletin && window !== this.here.editor ? [[window, bulletin]] : [];
    });
  }

  private unsavedIn(bulletins: [string, Bulletin][]): string[] {
    return bulletins.flatMap(([, { unsaved }]) => unsaved.map((path) => resolve(this.here.stateDir, path)));
  }
}
