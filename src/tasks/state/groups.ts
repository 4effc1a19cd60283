import { isDeepStrictEqual } from 'node:util';
import { DeputyError } from '../../contract/errors';
import type { Group } from '../../contract/group';
import type { Dismissal } from '../../contract/review';
import type { JournalEvent } from './events';
import type { Ledger } from './ledger';
import { samePlace } from './record';
import type { Place } from './record';

/** A folder's plans and reviews, and the findings that the user has dismissed. */
export class Groups {
  constructor(
    private readonly ledger: Ledger,
    private readonly place: Place,
  ) {}

  list(): Group[] {
    const all = [...this.ledger.state.groups.values()];
    return all.filter(({ place }) => samePlace(place, this.place)).map(({ group }) => group);
  }

  find(id: string): Group | undefined {
    return this.ledger.state.groups.get(id)?.group;
  }

  save(group: Group): Promise<void> {
    return this.ledger.appendDurably(() => this.saving(group));
  }

  /** `change` sees what other windows have written, may throw, and may run twice. */
  async update(id: string, change: (group: Group) => Group): Promise<Group> {
    const current = (): Group => {
      const group = this.find(id);
      if (group) return group;
      throw new DeputyError('unknown-task', `There is no plan or review "${id}".`);
    };
    await this.ledger.appendDurably(() => this.saving(change(current())));
    return current();
  }

  dismissals(): Dismissal[] {
    const all = [...this.ledger.state.dismissals.values()];
    return all.filter(({ place }) => samePlace(place, this.place)).map(({ dismissal }) => dismissal);
  }

  dismiss(dismissal: Dismissal, { undone = false } = {}): Promise<void> {
    return this.ledger.appendDurably([{ type: 'finding-dismissed', place: this.place, dismissal, undone }]);
  }

  private saving(group: Group): JournalEvent[] {
    const before: Record<string, unknown> = { ...this.find(group.id) };
    const after: Record<string, unknown> = { ...group };
    const fields = Object.keys({ ...before, ...after });
    const changed = fields.filter((field) => !isDeepStrictEqual(before[field], after[field]));
    return changed.length === 0 ? [] : [{ type: 'group-saved', place: this.place, group, changed }];
  }
}
