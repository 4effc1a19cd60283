import { describeProof } from '../../contract/reproduction';
import { toFolderPath } from '../../git/core/paths';
import type { Engine } from '../../tasks/engine';
import { testsLine } from '../../verify/tests-line';
import type { Verification } from '../../verify/verdict';
import { indented, oneLine, paragraphs, plain } from '../terminal/text';
import type { Colours } from '../terminal/text';
import { nextSteps } from './task';

const HEADLINES: Record<Verification['result'], string> = {
  passed: 'The checks passed.',
  failed: 'The checks failed.',
  flaky: 'A check failed once and then passed, so it proves nothing.',
  conflict: 'The result conflicts with your files:',
  'out-of-scope': 'The result changes files outside its scope:',
  'no-checks': 'No check ran. Name yours in deputy.verify.commands.',
  'setup-failed': 'Set-up failed, so no check ran.',
};

export function verdictText(engine: Engine, verification: Verification, colours: Colours): string {
  const { result, checks, culprits, alreadyFailing, notes, denial, tasks } = verification;
  const namesOf = (ids: string[]): string => ids.map((id) => engine.tasks.find(id)?.name ?? id).join(' ');
  const lines = checks.map(({ command, exitCode, output }) =>
    exitCode === 0
      ? `${colours.green('ok')}      ${oneLine(command)}`
      : `${colours.red('failed')}  ${oneLine(command)}\n${indented(plain(output))}`.trimEnd(),
  );
  const files = result === 'conflict' || result === 'out-of-scope' ? verification.files : [];
  const blame = alreadyFailing
    ? 'They fail without these tasks too.'
    : culprits.length > 0 && `At fault: ${namesOf(culprits)}`;
  const tests = testsLine(verification);
  const next =
    result === 'passed'
      ? [`merge ${namesOf(tasks)}`]
      : culprits.map((id) => `follow-up ${namesOf([id])} "WHAT TO MEND"`);
  return paragraphs(
    lines.join('\n'),
    [
      (result === 'passed' ? colours.green : colours.red)(HEADLINES[result]),
      ...files.map((file) => `  ${oneLine(toFolderPath(engine.repository.prefix, file))}`),
      ...(verification.reproductions ?? []).map((proof) =>
        oneLine(`${describeProof(proof)}: ${proof.command}`),
      ),
      ...(tests ? [tests.tone === 'warning' ? colours.yellow(tests.text) : tests.text] : []),
      ...[blame, denial, ...notes].flatMap((note) => (note ? plain(note) : [])),
    ].join('\n'),
    nextSteps(next, colours),
  );
}
