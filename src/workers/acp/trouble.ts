import { stripVTControlCharacters } from 'node:util';
import { codeOf, messageOf } from '../../contract/errors';
import type { CommandResult } from '../../shell/shell';
import type { ChildEnding } from '../worker';
import type { Runner } from './known';

const AUTH_REQUIRED = '-32000';
const NOT_SIGNED_IN = /authenticat|unauthori[sz]ed|\b401\b|not (logged|signed) in|api.key/i;
const QUOTED_CHARACTERS = 1_500;

export interface Evidence {
  error: unknown;
  /** It had opened a session. */
  began: boolean;
  result?: CommandResult;
  noise: string;
}

export function refusedHostsText({ name }: Runner, result?: CommandResult): string | undefined {
  const hosts = result?.refusedHosts ?? [];
  if (hosts.length === 0) return undefined;
  return `The sandbox kept ${name} from ${hosts.join(', ')}. If it needs that, add it to the runner's hosts in deputy.runners.`;
}

/** Says what went wrong with a runner, and the way out. Only a crash in the middle of the work is tried again. */
export function failureOf(runner: Runner, { error, began, result, noise }: Evidence): ChildEnding {
  const { name, signIn = 'Start it in a terminal and sign in, or give it its key in deputy.runners.' } =
    runner;
  const { data } = Object(error);
  const said = [messageOf(error), data && JSON.stringify(data)].filter(Boolean).join(' ');
  const answered = /^-?\d+$/.test(codeOf(error) ?? '');
  const printed = stripVTControlCharacters(`${noise}\n${result?.output ?? ''}`).trim();
  const failure = (cause: 'no-model' | 'provider', ...lines: (string | false)[]): ChildEnding => ({
    kind: 'failed',
    cause,
    ...(answered && cause === 'provider' && { trouble: 'rejected' }),
    message: [...lines, refusedHostsText(runner, result) ?? result?.denial].filter(Boolean).join('\n'),
  });
  const quote = said.slice(0, QUOTED_CHARACTERS);

  if (answered && (codeOf(error) === AUTH_REQUIRED || NOT_SIGNED_IN.test(said)))
    return failure(
      'no-model',
      `${name} is not signed in. ${signIn} Then resume this task.`,
      `It said: ${quote}`,
    );
  const what = !answered && result?.ended === 'exited' ? `It exited with code ${result.exitCode}.` : quote;
  const output = printed !== '' && `It printed:\n${printed.slice(-QUOTED_CHARACTERS)}`;
  if (began)
    return failure(
      'provider',
      `${name} failed. ${what}`,
      'Any edits are kept. Resume it to carry on.',
      !answered && output,
    );
  const way = 'Check its command and args in deputy.runners: they must start it in ACP mode.';
  return failure('no-model', `${name} could not start. ${what}`, way, output);
}
