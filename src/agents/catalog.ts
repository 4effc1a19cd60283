import { Emitter } from '../contract/events';
import type { Settings } from '../contract/settings';
import { pathWithin } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import { Load } from './load';
import { stampsHold } from './reading/stamps';
import type { Registry } from './registry';

export interface CatalogOptions {
  repository: Repository;
  settings: () => Settings;
  editorTools: () => string[];
}

interface Reading {
  /** The settings and the editor's tools that it was made with. */
  inputs: string;
  load: Load;
  registry: Promise<Registry>;
  stale: boolean;
}

/** Keeps a workspace folder's registry up to date. */
export class AgentCatalog {
  private readonly changed = new Emitter<void>();
  readonly onDidChange = this.changed.event;
  private reading?: Reading;

  constructor(private readonly options: CatalogOptions) {}

  /**
   * Sees a change to a known file or a usual folder at once, for the price of a `stat` each, so that a
   * restriction never waits for a file watcher. A new AGENT.md elsewhere needs `invalidate`.
   */
  async current(): Promise<Registry> {
    const before = this.reading;
    const reading = this.read();
    const registry = await reading.registry;
    if (reading !== before) return registry;
    const [filesHold, logHolds] = await Promise.all([
      stampsHold(reading.load.stamps),
      reading.load.logStaysPut(),
    ]);
    if (!(filesHold && logHolds) && reading === this.reading && !reading.stale) this.invalidate();
    return this.read().registry;
  }

  invalidate(): void {
    if (this.reading) this.reading.stale = true;
    this.changed.fire();
  }

  /** Whether the registry was read from this absolute path, or from something below it. */
  restsOn(absolute: string): boolean {
    const paths = [...(this.reading?.load.stamps.keys() ?? [])];
    return paths.some((path) => pathWithin(absolute, path) !== undefined);
  }

  private read(): Reading {
    const settings = this.options.settings();
    const editorTools = this.options.editorTools();
    const { agents, agentSources, delegation, fromWorkspace } = settings;
    const inputs = JSON.stringify([agents, agentSources, delegation, fromWorkspace, editorTools]);
    const earlier = this.reading;
    const sameInputs = earlier?.inputs === inputs;
    if (sameInputs && !earlier.stale) return earlier;

    const load = new Load(this.options.repository, settings, editorTools);
    const reading = {
      inputs,
      load,
      registry: load.run(sameInputs ? earlier.load.files : undefined),
      stale: false,
    };
    reading.registry.catch(() => (reading.stale = true));
    this.reading = reading;
    if (earlier && !earlier.stale) this.changed.fire();
    return reading;
  }
}
