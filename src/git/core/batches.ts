const AT_ONCE = 32;

/**
 * Maps a few items at a time, to bound open files and each turn of the event loop.
 * After a failure it waits for the rest of the batch before it throws, so the caller can clean up.
 */
export async function mapInBatches<Item, Value>(
  items: readonly Item[],
  work: (item: Item) => Promise<Value>,
): Promise<Value[]> {
  const values: Value[] = [];
  for (let start = 0; start < items.length; start += AT_ONCE) {
    for (const outcome of await Promise.allSettled(items.slice(start, start + AT_ONCE).map(work))) {
      if (outcome.status === 'rejected') throw outcome.reason;
      values.push(outcome.value);
    }
  }
  return values;
}
