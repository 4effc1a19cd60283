import { ownTurn } from '../../contract/stagger';
import type { Repository } from '../../git/core/repository';
import type { TreeReader } from '../../git/core/tree';
import { describeLayout } from '../../workers/layout';
import type { TaskRecord } from '../state/record';

/** Tasks that start together share a commit, and a large one is slow to outline. */
const outlines = new WeakMap<TreeReader, { characters: number; text: Promise<string> }>();

export async function outlineOf(
  repository: Repository,
  task: TaskRecord,
  characters: number,
): Promise<string> {
  const tree = repository.tree(task.base ?? task.snapshot.commit);
  const paths = await tree.list();
  const known = outlines.get(tree);
  const text =
    known?.characters === characters ? known.text : describeLayout(paths, characters, repository.prefix);
  outlines.set(tree, { characters, text });
  return text.finally(ownTurn);
}
