import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { mapInBatches } from '../core/batches';
import type { RepoPath } from '../core/ids';
import { parentsOf } from '../core/paths';
import { removeTree } from './removal';
import { surveyTrees, type Survey } from './walks';
import { hasOnlyFoldersAbove, ifAbsent } from './worktree-disk';

const sealSchema = z.object({ paths: z.array(z.string()), newest: z.number(), digest: z.string() });
type Seal = z.infer<typeof sealSchema>;

export function isAtOrBelow(path: RepoPath, folders: ReadonlySet<string>): boolean {
  return folders.size > 0 && (folders.has(path) || parentsOf(path).some((parent) => folders.has(parent)));
}

/** What set-up put into a worktree and its cache, sealed so that a task's changes to it reach no later task. */
export class ProvidedFiles {
  constructor(private readonly places: { root: string; cacheDir: string; sealFile: string }) {}

  async paths(): Promise<RepoPath[]> {
    return ((await this.readSeal())?.paths ?? []) as RepoPath[];
  }

  async seal(paths: RepoPath[]): Promise<void> {
    const { sealFile } = this.places;
    const seal: Seal = { paths, ...(await this.survey(paths, Infinity)) };
    await writeFile(`${sealFile}.new`, JSON.stringify(seal));
    await rename(`${sealFile}.new`, sealFile);
  }

  /** Removes what is newer than the seal, and says whether the rest is exactly what was sealed. */
  async revert(): Promise<boolean> {
    const seal = await this.readSeal();
    return (
      seal !== undefined && (await this.survey(seal.paths as RepoPath[], seal.newest)).digest === seal.digest
    );
  }

  forget(): Promise<void> {
    return removeTree(this.places.sealFile);
  }

  private async survey(paths: RepoPath[], removeAfter: number): Promise<Survey> {
    const { root, cacheDir } = this.places;
    const reachable = await mapInBatches(paths, (path) => hasOnlyFoldersAbove(root, path));
    const tops = paths.filter((_, index) => reachable[index]).map((path) => join(root, path));
    return surveyTrees({ tops: [cacheDir, ...tops], removeAfter });
  }

  private async readSeal(): Promise<Seal | undefined> {
    const text = await readFile(this.places.sealFile, 'utf8').catch(ifAbsent);
    return text === undefined ? undefined : sealSchema.parse(JSON.parse(text));
  }
}
