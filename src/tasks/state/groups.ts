import { DeputyError } from '../../contract/errors';
import type { Group } from '../../contract/group';
import type { Ledger } from './ledger';
import { samePlace } from './record';
import type { Place } from './record';

/** A folder's plans and reviews. */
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
    return this.ledger.appendDurably([{ type: 'group-saved', place: this.place, group }]);
  }

  /** `change` sees what other windows have written, may throw, and may run twice. */
  async update(id: string, change: (group: Group) => Group): Promise<Group> {
    const current = (): Group => {
      const group = this.find(id);
      if (group) return group;
      throw new DeputyError('unknown-task', `There is no plan or review "${id}".`);
    };
    await this.ledger.appendDurably(() => {
      const group = change(current());
      return group === current() ? [] : [{ type: 'group-saved', place: this.place, group }];
    });
    return current();
  }
}
