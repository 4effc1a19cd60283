import type { Engine } from '../../tasks/engine';
import { lacksTests } from '../../tasks/merge/further-evidence';
import type { MergePreview } from '../../tasks/merge/merge-preview';
import { testsLine } from '../../verify/tests-line';
import { offer } from '../offers';
import type { Note } from '../protocol/overview';

/** What a result's tests prove, or why that is not known yet. */
export function testsNotes(engine: Engine, { verification, standing }: MergePreview, ids: string[]): Note[] {
  if (!verification || standing === 'stale') return [];
  const line = testsLine(verification);
  if (line) return [line];
  if (engine.gate.isExamining(ids))
    return [{ tone: 'busy', text: 'Running its tests and its code apart. You need not wait.' }];
  if (!lacksTests(verification) || standing !== 'current') return [];
  const offers = [offer('Run Them Apart', { kind: 'verify', ids })];
  return [{ tone: 'idle', text: 'Its tests and its code have not been run apart.', offers }];
}
