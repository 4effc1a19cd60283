import { DeputyError, messageOf } from '../contract/errors';
import { coloursFor, plain } from './terminal/text';
import type { Colours } from './terminal/text';

export const EXIT = { good: 0, bad: 1, refused: 2, interrupted: 130 } as const;

export interface GlobalOptions {
  json?: boolean;
  folder?: string;
  model?: string;
}

/** What a command has to say: to a program, and to a person. */
export interface Answer {
  json: unknown;
  text(colours: Colours): string;
  exit?: keyof typeof EXIT;
}

export class Interruption extends Error {
  override readonly message = 'Stopped.';
}

export function printAnswer({ json, text, exit = 'good' }: Answer, options: GlobalOptions): void {
  const output = options.json ? JSON.stringify(json ?? null, undefined, 2) : text(coloursFor(process.stdout));
  if (output) process.stdout.write(output.endsWith('\n') ? output : `${output}\n`);
  process.exitCode = EXIT[exit];
}

export function printRefusal(error: unknown, options: GlobalOptions, otherwise = 'unexpected'): void {
  const known = error instanceof Interruption ? 'interrupted' : otherwise;
  const code = error instanceof DeputyError ? error.code : known;
  const message = messageOf(error);
  if (options.json) process.stdout.write(`${JSON.stringify({ error: { code, message } }, undefined, 2)}\n`);
  else process.stderr.write(`${coloursFor(process.stderr).red('deputy:')} ${plain(message)}\n`);
  process.exitCode = error instanceof Interruption ? EXIT.interrupted : EXIT.refused;
}
