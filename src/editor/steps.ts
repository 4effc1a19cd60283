import * as vscode from 'vscode';
import { abortable } from '../contract/abortable';
import { DeputyError } from '../contract/errors';
import { plain } from './ui';

type Input = vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>;

interface TextStep<Answer> {
  prompt: string;
  value?: string;
  placeholder?: string;
  password?: boolean;
  /** Shown under the box until the user types. */
  problem?: string;
  /** Turns the text into the answer. A DeputyError is shown under the box, which stays open. */
  read(text: string): Answer | Promise<Answer>;
}

/**
 * Questions in a row. Each stays on screen until the next replaces it: a box that closes gives the
 * keyboard back, and a webview takes it so late that the next box loses it.
 */
export class Steps {
  private readonly backedOut = new AbortController();
  /** Aborted by Escape, which also works between two questions. */
  readonly signal = this.backedOut.signal;
  private shown?: Input;

  private constructor(private readonly title: string) {}

  /** Undefined if the user backs out. */
  static async run<Result>(
    title: string,
    ask: (steps: Steps) => Promise<Result>,
  ): Promise<Result | undefined> {
    const steps = new Steps(title);
    try {
      return await ask(steps);
    } catch (error) {
      if (steps.signal.aborted) return undefined;
      throw error;
    } finally {
      steps.shown?.dispose();
    }
  }

  text<Answer>({ read, problem, value = '', ...look }: TextStep<Answer>): Promise<Answer> {
    const box = Object.assign(vscode.window.createInputBox(), { ...look, value });
    let faulted = value;
    box.validationMessage = problem && plain(problem);
    box.onDidChangeValue((typed) => typed !== faulted && (box.validationMessage = undefined));
    return this.show(box, undefined, async () => {
      try {
        return await read(box.value.trim());
      } catch (error) {
        if (!(error instanceof DeputyError)) throw error;
        faulted = box.value;
        box.validationMessage = plain(error.message);
        return undefined;
      }
    });
  }

  pick<Item extends vscode.QuickPickItem>(items: Item[], placeholder: string, title?: string): Promise<Item> {
    const picker = Object.assign(vscode.window.createQuickPick<Item>(), {
      items,
      placeholder,
      matchOnDescription: true,
    });
    return this.show(picker, title, async () => picker.selectedItems[0]);
  }

  /** Says what the last answer is waiting for. */
  wait<Result>(doing: string, work: Promise<Result>): Promise<Result> {
    if (this.shown) this.shown.title = `${doing}…`;
    return abortable(work, this.signal);
  }

  /** `accept` runs at Enter. While it gives undefined, the question stays. */
  show<Answer>(input: Input, title = this.title, accept: () => Promise<Answer | undefined>): Promise<Answer> {
    if (this.signal.aborted) input.dispose();
    this.signal.throwIfAborted();
    const earlier = this.shown;
    this.shown = Object.assign(input, { title, ignoreFocusOut: true });
    // Enter and the closing of the box can be heard in one turn. An answer that needs no waiting then counts.
    input.onDidHide(() => this.shown === input && setImmediate(() => this.backedOut.abort()));
    input.show();
    earlier?.dispose();
    return new Promise((resolve, reject) => {
      this.signal.addEventListener('abort', () => reject(this.signal.reason));
      input.onDidAccept(() => {
        if (input.busy) return;
        input.busy = true;
        accept().then((answer) => (answer === undefined ? (input.busy = false) : resolve(answer)), reject);
      });
    });
  }
}

/** For a `read` that will not take what was typed. */
export function refuse(message: string): never {
  throw new DeputyError('invalid-request', message);
}
