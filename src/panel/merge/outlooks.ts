import PQueue from 'p-queue';
import { messageOf } from '../../contract/errors';
import { Emitter } from '../../contract/events';
import type { Subscription } from '../../contract/events';
import type { Engine } from '../../tasks/engine';
import type { MergePreview } from '../../tasks/merge/merge-preview';

/** Previews that begin together share one snapshot. */
const READS_AT_ONCE = 8;

/** What merging some results would do now, or why that cannot be told. */
export type Outlook = MergePreview | string;

/** Only `thoroughly` looks for edits made by hand in the worktrees. */
export function readOutlook(engine: Engine, ids: string[], thoroughly = false): Promise<Outlook> {
  return engine.gate.preview(ids, { asCaptured: !thoroughly }).catch(messageOf);
}

/** An outlook is void once its `subject` changes, and merely old once its `setting` does. */
interface Premises {
  subject: string;
  setting: string;
}

/** The outlooks that rows and pages share. One takes a snapshot, so it is read again only when it could differ. */
export class Outlooks implements Subscription {
  private readonly read = new Emitter<void>();
  readonly onDidRead = this.read.event;
  private readonly known = new Map<string, Premises & { ids: string[]; outlook: Outlook }>();
  private readonly reading = new Set<string>();
  private readonly queue = new PQueue({ concurrency: READS_AT_ONCE });
  private edits = 0;

  constructor(private readonly engine: Engine) {}

  filesChanged(): void {
    this.edits++;
  }

  /** Nothing until it has been read. `onDidRead` tells when to ask again. */
  of(ids: string[]): Outlook | undefined {
    const known = this.known.get(ids.join());
    const now = this.premises(ids);
    if (known?.subject !== now.subject || known.setting !== now.setting) this.reread(ids);
    return known?.subject === now.subject ? known.outlook : undefined;
  }

  reread(ids: string[], { thoroughly = false } = {}): void {
    const key = ids.join();
    if (ids.length === 0 || (this.reading.has(key) && !thoroughly)) return;
    this.reading.add(key);
    void this.queue.add(async () => {
      const premises = this.premises(ids);
      this.known.set(key, { ...premises, ids, outlook: await readOutlook(this.engine, ids, thoroughly) });
      this.reading.delete(key);
      this.forgetSettled();
      this.read.fire();
    });
  }

  dispose(): void {
    this.queue.clear();
  }

  private premises(ids: string[]): Premises {
    const { tasks, gate, settings } = this.engine;
    const { verify, worktree } = settings();
    const chain = tasks.withPredecessors(ids).map(({ id, disposition, progress, scope, result }) => {
      const behind = tasks.waitingBehind(id).length;
      return [id, disposition, progress.status, scope, behind, result?.commit, result?.heldDeletions];
    });
    const verdict = gate.lastVerification(ids);
    return {
      subject: JSON.stringify([chain, verdict?.at, gate.lastMerge()?.id]),
      // A verdict gains fields as the runs that follow it end.
      setting: JSON.stringify([
        this.edits,
        verify,
        worktree,
        Object.keys(verdict ?? {}),
        gate.isExamining(ids),
      ]),
    };
  }

  private forgetSettled(): void {
    const open = new Set(this.engine.tasks.unsettled().map(({ id }) => id));
    for (const [key, { ids }] of this.known) if (!ids.every((id) => open.has(id))) this.known.delete(key);
  }
}
