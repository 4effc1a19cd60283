import { setImmediate } from 'node:timers/promises';
import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { size } from '../../contract/wording';
import { splitFields } from './command';
import type { CommitId, RepoPath } from './ids';
import type { ObjectReader } from './objects';

interface ObjectStore {
  objects: ObjectReader;
  git(args: string[]): Promise<{ stdout: string }>;
}

export type EntryKind = 'file' | 'link' | 'folder' | 'submodule';

interface Entry {
  kind: EntryKind;
  id: string;
}

const KINDS: Record<string, EntryKind> = { '40000': 'folder', '120000': 'link', '160000': 'submodule' };
const ENTRIES_A_TURN = 2_000;

/** A commit's files, read from the object store with no checkout. Links are never followed. */
export class TreeReader {
  private readonly folders = new Map<string, Promise<Map<string, Entry>>>();
  private listing?: Promise<RepoPath[]>;

  constructor(
    private readonly repository: ObjectStore,
    private readonly commit: CommitId,
  ) {}

  async entry(path: RepoPath): Promise<{ kind: EntryKind; size: number } | undefined> {
    const entry = await this.find(path);
    if (!entry) return undefined;
    return {
      kind: entry.kind,
      size: isBlob(entry) ? (await this.repository.objects.info(entry.id)).size : 0,
    };
  }

  async read(path: RepoPath): Promise<Buffer | undefined> {
    const entry = await this.find(path);
    if (!entry || !isBlob(entry)) return undefined;
    requireReadable(path, (await this.repository.objects.info(entry.id)).size);
    return this.repository.objects.read(entry.id);
  }

  /** Every file, link and submodule. Callers share the array. */
  list(): Promise<RepoPath[]> {
    this.listing ??= this.repository.git(['ls-tree', '-r', '-z', '--name-only', this.commit]).then(
      ({ stdout }) => splitFields(stdout) as RepoPath[],
      (error: unknown) => {
        this.listing = undefined;
        throw error;
      },
    );
    return this.listing;
  }

  private async find(path: RepoPath): Promise<Entry | undefined> {
    let entry: Entry | undefined = { kind: 'folder', id: `${this.commit}^{tree}` };
    for (const name of path.split('/').filter(Boolean)) {
      if (entry?.kind !== 'folder') return undefined;
      entry = (await this.folder(entry.id)).get(name);
    }
    return entry;
  }

  private folder(id: string): Promise<Map<string, Entry>> {
    let entries = this.folders.get(id);
    if (!entries) {
      // The ids inside a tree are binary: half as long as the commit's, which is in hexadecimal.
      entries = this.repository.objects.read(id).then((bytes) => parseTree(bytes, this.commit.length / 2));
      entries.catch(() => this.folders.delete(id));
      this.folders.set(id, entries);
    }
    return entries;
  }
}

function isBlob(entry: Entry): boolean {
  return entry.kind === 'file' || entry.kind === 'link';
}

/** A tree object is a run of `mode name\0id`. */
async function parseTree(bytes: Buffer, idLength: number): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  for (let start = 0; start < bytes.length;) {
    const space = bytes.indexOf(0x20, start);
    const idStart = bytes.indexOf(0, space) + 1;
    entries.set(bytes.toString('utf8', space + 1, idStart - 1), {
      kind: KINDS[bytes.toString('latin1', start, space)] ?? 'file',
      id: bytes.toString('hex', idStart, idStart + idLength),
    });
    start = idStart + idLength;
    if (entries.size % ENTRIES_A_TURN === 0) await setImmediate();
  }
  return entries;
}

export function requireReadable(name: string, bytes: number): void {
  if (bytes <= LIMITS.fileReadBytes) return;
  throw new DeputyError(
    'limit-exceeded',
    `${name} holds ${size(bytes)}, and at most ${size(LIMITS.fileReadBytes)} can be read. Search it instead.`,
  );
}
