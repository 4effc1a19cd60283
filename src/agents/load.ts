import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import PQueue from 'p-queue';
import { LIMITS } from '../contract/limits';
import type { Settings } from '../contract/settings';
import type { Repository } from '../git/core/repository';
import { reportTo, type Problem } from './definition/definition';
import { readAgentFile, ROOT_FILE, type AgentFile, type Content } from './reading/agent-file';
import { confine, readContent } from './reading/confine';
import { AGENT_FOLDERS, findAgentFiles, findIgnoredAgentFiles, type Found } from './reading/discovery';
import { readRegistryFile, readSettingsAgents, type Listing } from './reading/listed-agents';
import { readPolicy, type StatedPath } from './reading/policy';
import { settleRoster } from './reading/roster';
import { stampOf, type Stamps } from './reading/stamps';
import { Registry } from './registry';

export const DEFAULT_REGISTRY_PATH = 'agents/capability_registry.json';
export const IGNORED =
  'Git ignores this file, so its agent is not loaded. Stop ignoring it, or add it with "git add --force".';
const NOTHING: Listing = { entries: [], problems: [] };
const FILES_AT_ONCE = 16;
const LOG_FILE = /\.(jsonl|ndjson|log)$/i;

/** Files read by an earlier load, by path. */
export type ReadFiles = Map<string, { stamp: string; file: AgentFile | undefined }>;

/** One reading of every source. */
export class Load {
  /** The state of each file and folder that it rests on, taken before it was read. */
  readonly stamps: Stamps = new Map();
  readonly files: ReadFiles = new Map();
  private log?: { stated: string; real: string };
  private readonly problems: Problem[] = [];

  constructor(
    private readonly repository: Repository,
    private readonly settings: Settings,
    private readonly editorTools: string[],
  ) {}

  async run(earlier?: ReadFiles): Promise<Registry> {
    const { settings, editorTools, problems } = this;
    const on = settings.agentSources;
    await Promise.all(
      [ROOT_FILE, 'agents', '.gitignore', ...Object.values(AGENT_FOLDERS)].map((path) => this.watch(path)),
    );
    const [found, ignored] = await Promise.all([
      findAgentFiles(this.repository, on),
      findIgnoredAgentFiles(this.repository, on),
    ]);
    for (const path of ignored.slice(0, LIMITS.agents)) reportTo(problems, path)('warning', 1, IGNORED);
    for (const { path } of found.slice(LIMITS.agents, LIMITS.agents + 1)) {
      reportTo(problems, path)(
        'error',
        1,
        `There are more than ${LIMITS.agents} agent files. This one and those after it are not loaded.`,
      );
    }
    // The root file binds every request, so no number of other files may crowd it out.
    const root = found.find(({ path }) => path === ROOT_FILE);
    const wanted = [
      ...(root ? [root] : []),
      ...found.slice(0, LIMITS.agents).filter((each) => each !== root),
    ];
    const queue = new PQueue({ concurrency: FILES_AT_ONCE });
    const files = await queue.addAll(wanted.map((each) => () => this.readFile(each, earlier)));
    const rootFile = root && files[0];
    for (const file of files) if (file && !file.entry) problems.push(...file.problems);

    const report = { file: reportTo(problems, ROOT_FILE), settings: reportTo(problems, 'settings') };
    const { logPath, registryPath, ...policy } = readPolicy(rootFile?.policy ?? [], settings, report);
    const listings = [
      on.settings ? readSettingsAgents(settings.agents, settings.fromWorkspace.agents, editorTools) : NOTHING,
      on.registry ? await this.readRegistry(registryPath) : NOTHING,
    ];
    const fromFiles = (['claude', 'github', 'agentMd'] as const).map((source) =>
      files.flatMap((file, index) => (wanted[index]?.source === source && file?.entry) || []),
    );
    const log = logPath && (await this.placeLog(logPath));
    const roster = settleRoster([...listings.map(({ entries }) => entries), ...fromFiles], rootFile?.entry);
    roster.problems = [...roster.problems, ...problems, ...listings.flatMap((listing) => listing.problems)];
    const lead = rootFile?.isLead ? roster.agents.find(({ source }) => source === ROOT_FILE) : undefined;
    return new Registry(roster, { ...policy, logPath: log }, lead);
  }

  /** A link made since could lead the log out of the repository. */
  async logStaysPut(): Promise<boolean> {
    return !this.log || (await confine(this.repository, this.log.stated)) === this.log.real;
  }

  private async watch(path: string): Promise<string> {
    const absolute = resolve(this.repository.folder, path);
    const stamp = this.stamps.get(absolute) ?? (await stampOf(absolute));
    if (!this.stamps.has(absolute)) this.stamps.set(absolute, stamp);
    return stamp;
  }

  private async readFile({ path, source }: Found, earlier?: ReadFiles): Promise<AgentFile | undefined> {
    const stamp = await this.watch(path);
    if (source !== 'agentMd') await this.watch(dirname(path));
    let read = earlier?.get(path);
    if (read?.stamp !== stamp) {
      const content = await this.readInside(path, LIMITS.agentFileBytes);
      read = { stamp, file: content && readAgentFile(path, source, content, this.editorTools) };
    }
    this.files.set(path, read);
    return read.file;
  }

  private async readInside(path: string, mostBytes: number): Promise<Content | undefined> {
    const real = await confine(this.repository, path);
    return real ? readContent(real, mostBytes) : { refusal: 'It is a link that leads out of the repository' };
  }

  private async place({ path, trusted, refuse }: StatedPath): Promise<string | undefined> {
    if (trusted)
      return resolve(this.repository.folder, /^~[\\/]/.test(path) ? join(homedir(), path.slice(2)) : path);
    const real = await confine(this.repository, path);
    if (!real)
      refuse(`${path} is ignored: a repository's file may name only a relative path among its own files.`);
    return real;
  }

  private async placeLog(stated: StatedPath): Promise<string | undefined> {
    const real = await this.place(stated);
    if (!real || stated.trusted) return real;
    if (LOG_FILE.test(real)) {
      this.log = { stated: stated.path, real };
      return real;
    }
    // Lines appended to a script or a manifest could be run.
    stated.refuse(`${stated.path} is ignored: the log's name must end in .jsonl, .ndjson or .log.`);
    return undefined;
  }

  private async readRegistry(stated: StatedPath | undefined): Promise<Listing> {
    const real = stated ? await this.place(stated) : resolve(this.repository.folder, DEFAULT_REGISTRY_PATH);
    if (!real) return NOTHING;
    const path = (stated?.path ?? DEFAULT_REGISTRY_PATH).replaceAll('\\', '/').replace(/^\.\//, '');
    await this.watch(real);
    const most = LIMITS.agentRegistryBytes;
    const content = await (stated ? readContent(real, most) : this.readInside(path, most));
    if (content) return readRegistryFile(path.startsWith('~') ? real : path, content, this.editorTools);
    if (stated && path !== DEFAULT_REGISTRY_PATH) stated.refuse(`There is no registry file at ${path}.`);
    return NOTHING;
  }
}
