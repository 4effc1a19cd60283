import { access, constants, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { DeputyError } from '../../contract/errors';
import type { Settings } from '../../contract/settings';
import type { Model, Models } from '../../models/model';
import { asChoice } from '../../models/runners';
import { isInside } from '../../shell/environment';
import { KNOWN_RUNNERS, type Runner } from './known';

export const fromHome = (path: string): string => path.replace(/^~(?=[\\/])/, homedir);

const isProgram = (path: string): Promise<boolean> =>
  access(path, constants.X_OK).then(
    async () => (await stat(path)).isFile(),
    () => false,
  );

/** The known runners and the user's own. Nothing is looked up until it is asked for. */
export class Runners {
  constructor(
    private readonly settings: () => Pick<Settings, 'runners'>,
    /** A program in it is the repository's, even if it is on the PATH. */
    private readonly checkout?: string,
  ) {}

  /** An entry with a known id changes only what it gives. */
  all(): Runner[] {
    const byId = new Map(KNOWN_RUNNERS.map((runner) => [runner.id, runner]));
    for (const entry of this.settings().runners) {
      const known = byId.get(entry.id);
      const state = entry.state?.map((folder) => folder.replace(/\/?$/, '/')) ?? known?.state ?? [];
      const blank = { name: entry.id, args: [], hosts: [], frozen: [] };
      byId.set(entry.id, { ...blank, ...known, ...entry, state, env: { ...known?.env, ...entry.env } });
    }
    return [...byId.values()];
  }

  /** The user's own are offered even when their program is missing, so that starting one says so. */
  async offered(): Promise<Runner[]> {
    const own = new Set(this.settings().runners.map(({ id }) => id));
    const all = this.all();
    const found = await Promise.all(all.map(async (each) => own.has(each.id) || this.programOf(each)));
    return all.filter((_, index) => found[index]);
  }

  /** The runner with its program's full path. Refuses if there is none. */
  async require(id: string): Promise<Runner> {
    const runner = this.all().find((each) => each.id === id);
    const command = runner && (await this.programOf(runner));
    if (runner && command) return { ...runner, command };
    const ids = this.all().map((each) => each.id);
    const way = runner?.install
      ? `Install it with "npm install -g ${runner.install}", or give its path in deputy.runners.`
      : 'Install it, or correct its command in deputy.runners.';
    throw new DeputyError(
      'no-model',
      runner
        ? `${runner.name} cannot start: the program ${runner.command} was not found. ${way}`
        : `There is no runner "${id}". Choose from ${ids.join(', ')}, or add it to deputy.runners.`,
    );
  }

  /** These models, with the runners to choose beside them. */
  beside(models: Models): Models {
    return {
      list: () => models.list(),
      find: models.find?.bind(models),
      runners: async (): Promise<Model[]> => (await this.offered()).map(asChoice),
      runner: async (id): Promise<Model> => asChoice(await this.require(id)),
    };
  }

  private async programOf({ command, env }: Runner): Promise<string | undefined> {
    const folders = (env.PATH ?? process.env.PATH ?? '')
      .split(delimiter)
      .filter((folder) => isAbsolute(folder) && !this.isRepositorys(folder));
    const path = fromHome(command);
    const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : [''];
    const candidates = (isAbsolute(path) ? [path] : folders.map((folder) => join(folder, path))).flatMap(
      (each) => endings.map((ending) => each + ending),
    );
    const found = await Promise.all(candidates.map(isProgram));
    return candidates[found.indexOf(true)];
  }

  /** A checkout that holds the home folder also holds the user's own programs. */
  private isRepositorys(folder: string): boolean {
    const { checkout } = this;
    return checkout !== undefined && isInside(checkout, folder) && !isInside(checkout, homedir());
  }
}
