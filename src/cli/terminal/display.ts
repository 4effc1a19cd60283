import truncate from 'cli-truncate';
import { createLogUpdate } from 'log-update';
import { Emitter } from '../../contract/events';
import type { Subscription } from '../../contract/events';
import { duration } from '../../contract/wording';
import { situationOf } from '../../panel/situation/situation';
import type { Engine } from '../../tasks/engine';
import { endingOf, hasEnded, statusOf } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import { costOf } from '../print/cost';
import { coloursFor, oneLine, plain } from './text';
import type { Colours } from './text';

const REDRAW_MS = 100;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** Progress, on standard error: a live line for each task on a terminal, and a plain line for each change in a pipe. */
export class Display {
  readonly isLive: boolean;
  private readonly watched = new Set<string>();
  private readonly didWatch = new Emitter<void>();
  readonly onDidWatch = this.didWatch.event;
  private readonly colours: Colours;
  private readonly live: ReturnType<typeof createLogUpdate>;
  private readonly told = new Map<string, string>();
  private held: string[] | undefined;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.isLive = stream.isTTY === true && process.env.TERM !== 'dumb';
    this.colours = coloursFor(stream);
    this.live = createLogUpdate(stream, { showCursor: true });
  }

  say(text: string): void {
    this.write(plain(text));
  }

  warn(text: string): void {
    this.write(`${this.colours.yellow('warning:')} ${plain(text)}`);
  }

  /** Leaves the terminal to a question, and says afterwards what came up meanwhile. */
  async pausedFor<Value>(question: () => Promise<Value>): Promise<Value> {
    this.live.clear();
    const held: string[] = (this.held = []);
    return question().finally(() => {
      this.held = undefined;
      for (const line of held) this.write(line);
    });
  }

  /** Shows tasks of other processes too. */
  watch(ids: string[]): void {
    for (const id of ids) this.watched.add(id);
    this.didWatch.fire();
  }

  shows(engine: Engine, id: string): boolean {
    return engine.tasks.runsHere(id) || this.watched.has(id);
  }

  follow(engine: Engine): Subscription {
    const changes = engine.onDidChange((change) => {
      if (change.kind === 'gate' && !this.isLive) {
        for (const { tasks, phase } of engine.gate.checkRuns())
          this.tellOnce(tasks.join(), `checks: ${phase}`);
      }
      const task = 'id' in change && this.shows(engine, change.id) && engine.tasks.find(change.id);
      if (!task || (this.isLive && !hasEnded(task))) return;
      this.tellOnce(
        task.id,
        `${task.name}: ${hasEnded(task) ? statusOf(task) : situationOf(engine, task).text}`,
      );
    });
    const timer = this.isLive ? setInterval(() => this.draw(engine), REDRAW_MS).unref() : undefined;
    return {
      dispose: () => {
        changes.dispose();
        clearInterval(timer);
        if (this.isLive) this.live.clear();
      },
    };
  }

  private draw(engine: Engine): void {
    if (this.held) return;
    const spinner = this.colours.cyan(SPINNER.charAt(Math.floor(Date.now() / REDRAW_MS) % SPINNER.length));
    const tasks = engine.tasks.unsettled().filter((task) => !endingOf(task) && this.shows(engine, task.id));
    const lines = [
      ...tasks.map((task) => this.lineOf(engine, task)),
      ...engine.gate.checkRuns().map(({ phase }) => truncate(oneLine(phase), this.width() - 2)),
    ];
    if (lines.length === 0) this.live.clear();
    else this.live(lines.map((line) => `${spinner} ${line}`).join('\n'));
  }

  private lineOf(engine: Engine, task: TaskRecord): string {
    const figures = [duration(Date.now() - (task.startedAt ?? task.createdAt)), costOf(engine, task)]
      .filter(Boolean)
      .join('  ');
    const room = Math.max(10, this.width() - task.name.length - figures.length - 6);
    const action = truncate(oneLine(situationOf(engine, task).text), room);
    return `${this.colours.bold(task.name)}  ${action}  ${this.colours.dim(figures)}`;
  }

  private width(): number {
    return this.stream.columns || 80;
  }

  private tellOnce(subject: string, line: string): void {
    if (this.told.get(subject) !== line) this.say(oneLine(line));
    this.told.set(subject, line);
  }

  private write(line: string): void {
    if (this.held) return void this.held.push(line);
    if (this.isLive) this.live.clear();
    this.stream.write(`${line}\n`);
  }
}
