import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

/** Kept outside the repository, which could otherwise approve itself. One file each, so windows never race. */
export class RememberedApprovals {
  private readonly folder: string;

  constructor(userDir: string, repository: string) {
    this.folder = join(userDir, 'approvals', digest(repository));
  }

  has(kind: string, subject: string): boolean {
    return existsSync(this.fileOf(kind, subject));
  }

  async add(kind: string, subject: string): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await writeFile(this.fileOf(kind, subject), subject);
  }

  forget(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  private fileOf(kind: string, subject: string): string {
    return join(this.folder, `${kind}-${digest(subject)}`);
  }
}
