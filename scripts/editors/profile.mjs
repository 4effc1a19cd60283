import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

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

  constructor(root, settings = {}) {
    this.root = root;
    this.userData = join(root, 'data');
    this.extensions = join(root, 'extensions');
    this.flags = ['--user-data-dir', this.userData, '--extensions-dir', this.extensions];
    mkdirSync(this.extensions, { recursive: true });
    this.configure(settings);
  }

  configure(settings) {
    this.#settings = { ...this.#settings, ...settings };
    // A served editor reads machine-scoped settings from Machine alone.
    for (const level of ['User', 'Machine']) {
      mkdirSync(join(this.userData, level), { recursive: true });
      writeFileSync(join(this.userData, level, 'settings.json'), JSON.stringify(this.#settings, null, 2));
    }
  }
}
