import { messageOf } from '../../contract/errors';
import type { Engine } from '../../tasks/engine';
import type { CheckRun } from '../../tasks/merge/checks';
import type { MergePreview } from '../../tasks/merge/merge-preview';
import { offer, primary } from '../offers';
import type { Note } from '../protocol/overview';
import type { MergeStep } from '../protocol/pages';
import { decide } from './decision';
import { checksOf, factsOf } from './facts';

/** Keeps one page's merge step current. A preview takes a snapshot, so it is redone only when it could differ. */
export class MergeWatch {
  private seen?: { ids: string; premises: string; outcome: MergePreview | string };
  private reading = false;
  private edits = 0;
  private shown: MergeStep | null = null;

  constructor(
    private readonly engine: Engine,
    private readonly onRead: () => void,
  ) {}

  filesChanged(): void {
    this.edits++;
  }

  /** `missingChecks` says how to get checks, while there are none. */
  step(ids: string[], missingChecks: Note | undefined): MergeStep | null {
    if (ids.length === 0) return (this.shown = null);
    const run = this.engine.gate.checkRuns().find(({ tasks }) => ids.every((id) => tasks.includes(id)));
    const premises = this.premises(ids, run);
    if (this.seen?.premises !== premises) void this.read(ids, premises);
    const outcome = this.seen?.ids === ids.join() ? this.seen.outcome : undefined;
    // Until the new preview is there, the last step stands, so that no outdated verdict flashes by.
    if (!run && outcome && this.shown && this.seen?.premises !== premises) return this.shown;
    return (this.shown = this.build(ids, outcome, run, missingChecks));
  }

  private premises(ids: string[], run: CheckRun | undefined): string {
    const { engine } = this;
    const { verify, worktree } = engine.settings();
    const open = engine.tasks.unsettled().map((task) => `${task.id} ${task.result?.commit}`);
    const verdict = engine.gate.lastVerification(ids)?.at;
    return JSON.stringify(
      run ? [ids] : [ids, open, verdict, engine.gate.lastMerge()?.id, this.edits, verify, worktree],
    );
  }

  private async read(ids: string[], premises: string): Promise<void> {
    if (this.reading) return;
    this.reading = true;
    this.seen = { ids: ids.join(), premises, outcome: await this.engine.gate.preview(ids).catch(messageOf) };
    this.reading = false;
    this.onRead();
  }

  private build(
    ids: string[],
    outcome: MergePreview | string | undefined,
    run: CheckRun | undefined,
    missingChecks: Note | undefined,
  ): MergeStep {
    const preview = typeof outcome === 'object' ? outcome : undefined;
    const commands = this.engine.settings().verify.commands.map(({ command }) => command);
    const [only] = ids.length === 1 ? ids : [];
    const discard = only ? [offer('Discard', { kind: 'discard', id: only })] : [];
    const facts = preview
      ? factsOf(run ? { ...preview, standing: 'unverified', verification: undefined } : preview, ids)
      : [];
    const step = {
      ids,
      facts: [...facts, ...(missingChecks ? [missingChecks] : [])],
      checks: checksOf(preview, commands, run),
    };
    if (run) {
      const offers = [
        primary('Verify and Merge', { kind: 'verifyAndMerge', ids }),
        offer('Stop Checks', { kind: 'stopChecks', ids }),
      ];
      return { ...step, headline: { tone: 'busy', text: run.phase }, offers };
    }
    if (typeof outcome === 'string') {
      return {
        ...step,
        headline: { tone: 'warning', text: 'It cannot merge now', detail: outcome },
        offers: discard,
      };
    }
    if (!outcome) return { ...step, headline: { tone: 'busy', text: 'Reading your files' }, offers: [] };
    const decision = decide(this.engine, outcome, ids);
    return { ...step, ...decision, offers: [...decision.offers, ...discard] };
  }
}
