/** Times in milliseconds, by name. */
export class Samples {
  private readonly taken = new Map<string, number[]>();

  add(name: string, milliseconds: number) {
    this.taken.set(name, [...(this.taken.get(name) ?? []), milliseconds]);
  }

  async time<Value>(name: string, work: () => Promise<Value>) {
    const start = performance.now();
    const value = await work();
    this.add(name, performance.now() - start);
    return value;
  }

  medians(): Record<string, number> {
    return Object.fromEntries([...this.taken].map(([name, values]) => [name, median(values)]));
  }
}

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)]! + sorted[Math.ceil((sorted.length - 1) / 2)]!) / 2;
}
