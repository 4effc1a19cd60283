import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export type Files = Record<string, string | Uint8Array>;

export function scratchFolder(): string {
  return realpathSync(mkdtempSync(join(process.env.DEPUTY_TEST_SCRATCH ?? tmpdir(), 's-')));
}

/** A real git repository, handled as its user would. */
export class UserRepository {
  constructor(readonly root: string) {}

  static create(files: Files = { 'README.md': 'A project.\n' }): UserRepository {
    const repository = new UserRepository(scratchFolder());
    repository.git('init', '-q');
    repository.write(files).commit('Start');
    return repository;
  }

  git(...args: string[]): string {
    return execFileSync('git', args, { cwd: this.root, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  path(file: string): string {
    return join(this.root, file);
  }

  write(files: Files): this {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), content);
    }
    return this;
  }

  read(file: string): string {
    return readFileSync(this.path(file), 'utf8');
  }

  has(file: string): boolean {
    return existsSync(this.path(file));
  }

  commit(message: string): this {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this;
  }
}
