import type { Engine } from '../../tasks/engine';
import type { Note } from '../protocol/overview';
import type { MergeStep } from '../protocol/pages';
import { decide, runOf } from './decision';
import { checksOf, factsOf } from './facts';
import type { Outlook } from './outlooks';
import { testsNotes } from './tests-note';

/** `missingChecks` says how to get checks, while there are none. */
export function mergeStepOf(
  engine: Engine,
  ids: string[],
  outlook: Outlook | undefined,
  missingChecks?: Note,
): MergeStep {
  const { offers, override, tone, text, detail, items } = decide(engine, ids, outlook);
  const run = runOf(engine, ids);
  const preview = typeof outlook === 'object' ? outlook : undefined;
  const current =
    preview && run ? ({ ...preview, standing: 'unverified', verification: undefined } as const) : preview;
  const applies = run !== undefined || (preview !== undefined && !preview.obstacle && !preview.alreadyMade);
  const committing = preview && offers.some(({ action }) => action.kind === 'merge' && action.commit);
  const commands = engine.settings().verify.commands.map(({ command }) => command);
  return {
    ids,
    headline: { tone, text, detail, items },
    facts: [
      ...(current ? [...testsNotes(engine, current, ids), ...factsOf(current, ids)] : []),
      ...(applies && missingChecks ? [missingChecks] : []),
    ],
    checks: applies ? checksOf(preview, commands, run) : [],
    commits: committing
      ? preview.tasks.map(({ id, name }) => ({ id, name, message: preview.messages[id] ?? '' }))
      : [],
    offers,
    override,
  };
}
