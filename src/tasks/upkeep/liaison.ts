import PQueue from 'p-queue';
import { DeputyError } from '../../contract/errors';
import type { Subscription } from '../../contract/events';
import { followFolder } from '../../store/windows/follow-folder';
import { liveFolder } from '../../store/windows/presence';
import { seal } from '../../store/windows/seal';
import type { Sealed } from '../../store/windows/seal';
import type { Uses } from '../parts/parts';
import type { Question } from '../parts/questions';
import { letterSchema } from '../parts/windows/bulletin';
import type { Bulletin } from '../parts/windows/bulletin';
import type { Scheduler } from '../run/scheduler';

const PUBLISH_MS = 250;

/** Without a key, as in a read-only home, other windows still see the card but cannot answer it. */
function cardOf(question: Question): Sealed {
  try {
    return seal(question);
  } catch {
    return { text: JSON.stringify(question), seal: '' };
  }
}

/** Shows this window's questions and running tasks to the others, reads theirs, and acts on their letters. */
export class Liaison {
  /** The length of each running task's transcript. */
  private readonly running = new Map<string, number>();
  private readonly looking = new PQueue({ concurrency: 1 });
  private following: Subscription | undefined;
  private timer: NodeJS.Timeout | undefined;
  private shown = false;

  constructor(
    private readonly parts: Uses<
      | 'bulletins'
      | 'chores'
      | 'conversations'
      | 'ledger'
      | 'otherWindows'
      | 'place'
      | 'postbox'
      | 'questions'
      | 'repository'
    >,
    private readonly scheduler: Pick<Scheduler, 'sendHere'>,
  ) {
    const { conversations, questions, ledger } = parts;
    conversations.onDidProgress((task) => this.moved(task));
    conversations.onDidStream((event) =>
      this.moved(event.task, event.kind === 'entry' ? event.index + 1 : 0),
    );
    questions.onDidChange(() => this.publishSoon());
    ledger.onDidApply((event) => {
      if (event.type === 'task-finished' && this.running.delete(event.id)) this.publishSoon();
    });
  }

  async follow(): Promise<void> {
    this.following = followFolder(liveFolder(this.parts.repository.stateDir), (name) => {
      if (name?.endsWith('.draft')) return;
      if (this.looking.size === 0)
        this.parts.chores.add(this.looking.add(() => this.look(name === undefined)));
    });
    await this.looking.add(() => this.look(false));
  }

  dispose(): void {
    this.following?.dispose();
    this.following = undefined;
    clearTimeout(this.timer);
  }

  private async look(routine: boolean): Promise<void> {
    const { otherWindows, postbox } = this.parts;
    await postbox.receive((body) => this.act(body));
    await otherWindows.refresh();
    if (routine && this.shown) this.publishSoon();
  }

  private async act(body: unknown): Promise<void> {
    const { questions } = this.parts;
    const letter = letterSchema.safeParse(body).data;
    if (!letter) throw new DeputyError('invalid-request', 'The window that runs it has an older Deputy.');
    if (letter.kind === 'message') return this.scheduler.sendHere(letter.task, letter.text);
    const asked = questions.pending().find((question) => JSON.stringify(question) === letter.card);
    if (asked) questions.answer(asked.id, letter.answer);
  }

  private moved(task: string, entries = 0): void {
    this.running.set(task, Math.max(entries, this.running.get(task) ?? 0));
    this.publishSoon();
  }

  private publishSoon(): void {
    if (!this.following) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.parts.chores.add(this.publish());
    }, PUBLISH_MS).unref();
  }

  private async publish(): Promise<void> {
    const { bulletins, conversations, place, questions } = this.parts;
    const tasks = [...this.running].flatMap(([id, entries]) => {
      const live = conversations.live(id);
      return live ? [{ id, live, entries }] : [];
    });
    const bulletin: Bulletin = { place, unsaved: [], questions: questions.pending().map(cardOf), tasks };
    this.shown = tasks.length + bulletin.questions.length > 0;
    await bulletins.publish(this.shown ? bulletin : undefined);
  }
}
