type Node = { id: string; after: string[] };

/** The ids of all that a step depends on, directly or not. In a cycle that includes its own. */
export function ancestorsOf(steps: Node[], step: Node): Set<string> {
  const found = new Set(step.after);
  for (const id of found)
    steps.find((each) => each.id === id)?.after.forEach((earlier) => found.add(earlier));
  return found;
}

/** Each step after those that it depends on, and otherwise as listed. */
export function inOrder<Step extends Node>(steps: Step[]): Step[] {
  const seen = new Set<Step>();
  const visit = (step: Step): Step[] => {
    if (seen.has(step)) return [];
    seen.add(step);
    return [...steps.filter((each) => step.after.includes(each.id)).flatMap(visit), step];
  };
  return steps.flatMap(visit);
}

export function graphProblems(steps: Node[]): string[] {
  const ids = steps.map((step) => step.id);
  const repeated = new Set(ids.filter((id, index) => ids.indexOf(id) !== index));
  const circular = steps
    .filter((step) => ancestorsOf(steps, step).has(step.id))
    .map((step) => `"${step.id}"`);
  return [
    ...[...repeated].map((id) => `Several steps have the id "${id}". Give each its own.`),
    ...steps.flatMap((step) =>
      step.after
        .filter((id) => !ids.includes(id))
        .map((id) => `Step "${step.id}" comes after "${id}", and there is no such step.`),
    ),
    ...(circular.length > 0
      ? [
          `The dependencies of ${circular.join(', ')} form a cycle, so none could start. Remove one from "after".`,
        ]
      : []),
  ];
}
