/** Work that nobody waits for. A failure is logged, and recovery or Clean Up takes it up later. */
export class Chores {
  private readonly running = new Set<Promise<unknown>>();

  constructor(private readonly log: (error: unknown) => void) {}

  add(work: Promise<unknown>): void {
    const chore = work.catch(this.log).finally(() => this.running.delete(chore));
    this.running.add(chore);
  }

  async idle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }
}
