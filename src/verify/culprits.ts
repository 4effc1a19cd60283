interface Suspect {
  id: string;
  after: string[];
}

/**
 * A smallest set of suspects that fails, given that the checks fail with all of them and pass without. Suspects are in
 * dependency order, and each is tried with its predecessors, which are blamed only for their own part.
 *
 * No member of the answer can be spared, and a suspect that fails alone is preferred to any larger set.
 * One culprit among N takes at most ceil(log2 N) + 1 trials. The `likely` are tried first, which costs one more if wrong.
 */
export async function findCulprits<Item extends Suspect>(
  suspects: Item[],
  failsWith: (items: Item[]) => Promise<boolean>,
  likely: Item[] = [],
): Promise<Item[]> {
  const fails = (items: Item[]): Promise<boolean> => failsWith(withPredecessors(items, suspects));
  const shortlist = withPredecessors(likely, suspects);
  if (likely.length > 0 && shortlist.length < suspects.length && (await failsWith(shortlist))) {
    const found = await findCulprits(shortlist, failsWith);
    if (found.length === 1) return found;
  }
  let smallest = await narrow(suspects, fails);
  let latest = smallest;
  while (smallest.length > 1) {
    // Narrowing favours early suspects, so a smaller set may lie after this one.
    const rest = suspects.slice(suspects.indexOf(latest.at(-1) as Item) + 1);
    if (rest.length === 0 || !(await fails(rest))) break;
    latest = await narrow(rest, fails);
    if (latest.length < smallest.length) smallest = latest;
  }
  return smallest;
}

/** The last of the shortest failing run of suspects is needed. Those before it are searched in the same way. */
async function narrow<Item>(suspects: Item[], fails: (items: Item[]) => Promise<boolean>): Promise<Item[]> {
  let needed: Item[] = [];
  let open = suspects;
  do {
    let [passing, failing] = [0, open.length];
    while (failing - passing > 1) {
      const middle = Math.floor((passing + failing) / 2);
      if (await fails([...open.slice(0, middle), ...needed])) failing = middle;
      else passing = middle;
    }
    needed = [...open.slice(passing, failing), ...needed];
    open = open.slice(0, passing);
  } while (open.length > 0 && !(await fails(needed)));
  return needed;
}

function withPredecessors<Item extends Suspect>(items: Item[], all: Item[]): Item[] {
  const ids = new Set(items.map(({ id }) => id));
  for (const item of all.toReversed()) {
    if (ids.has(item.id)) item.after.forEach((id) => ids.add(id));
  }
  return all.filter(({ id }) => ids.has(id));
}
