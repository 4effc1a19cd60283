import type { Repository } from '../../git/core/repository';
import type { TreeReader } from '../../git/core/tree';
import { describeLayout } from '../../workers/layout';
import type { TaskRecord } from '../state/record';

/** Tasks that start together share a commit, and a large one is slow to outline. */
const outlines = new WeakMap<TreeReader, { characters: number; text: string }>();

export async function outlineOf(
  repository: Repository,
  task: TaskRecord,
  characters: number,
): Promise<string> {
  const { prefix } = repository;
  const tree = repository.tree(task.base ?? task.snapshot.commit);
  const paths = await tree.list();
  const known = outlines.get(tree);
  if (known?.characters === characters) return known.text;
  const within = paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const text = describeLayout(within, characters);
  outlines.set(tree, { characters, text });
  return text;
}
