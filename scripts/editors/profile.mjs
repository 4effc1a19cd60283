import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const manifest = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const DECLARED = Object.assign({}, ...manifest.contributes.configuration.map(({ properties }) => properties));

const QUIET = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
};

/** An editor's own settings and extensions, apart from the user's. */
export class Profile {
  #settings = QUIET;

  /** `settings` are for a new profile. One that has been used keeps its own. */
  constructor(root, settings = {}) {
    this.root = root;
    this.userData = join(root, 'data');
    this.extensions = join(root, 'extensions');
    this.flags = ['--user-data-dir', this.userData, '--extensions-dir', this.extensions];
    mkdirSync(this.extensions, { recursive: true });
    if (!existsSync(join(this.userData, 'User', 'settings.json'))) this.configure(settings);
  }

  configure(settings) {
    this.#settings = { ...this.#settings, ...settings };
    // A served editor reads machine-scoped settings from Machine alone, and any other there would hide the user's.
    const ofMachine = Object.entries(this.#settings).filter(([name]) => DECLARED[name]?.scope === 'machine');
    for (const [level, values] of Object.entries({
      User: this.#settings,
      Machine: Object.fromEntries(ofMachine),
    })) {
      mkdirSync(join(this.userData, level), { recursive: true });
      writeFileSync(join(this.userData, level, 'settings.json'), JSON.stringify(values, null, 2));
    }
  }
}
