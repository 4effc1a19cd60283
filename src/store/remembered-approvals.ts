import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

type Reach = 'repository' | 'everywhere';

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

/** Kept outside the repository, which could otherwise approve itself. One file each, so windows never race. */
export class RememberedApprovals {
  private readonly folders: Record<Reach, string>;

  constructor(userDir: string, repository: string) {
    const root = join(userDir, 'approvals');
    this.folders = { repository: join(root, digest(repository)), everywhere: join(root, 'everywhere') };
  }

  has(kind: string, subject: string): boolean {
    return Object.values(this.folders).some((folder) => existsSync(fileOf(folder, kind, subject)));
  }

  async add(kind: string, subject: string, reach: Reach = 'repository'): Promise<void> {
    await mkdir(this.folders[reach], { recursive: true });
    await writeFile(fileOf(this.folders[reach], kind, subject), subject);
  }

  /** Those that hold in every repository go too. */
  async forget(): Promise<void> {
    await Promise.all(
      Object.values(this.folders).map((folder) => rm(folder, { recursive: true, force: true })),
    );
  }
}

function fileOf(folder: string, kind: string, subject: string): string {
  return join(folder, `${kind}-${digest(subject)}`);
}
