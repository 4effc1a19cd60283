import { cp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { inject } from 'vitest';
import { copySample } from '../../scripts/demo/sample.mjs';
import { launchBrowser } from '../../scripts/editors/browser.mjs';
import { addressOf, startCodeServer } from '../../scripts/editors/code-server.mjs';
import { Profile } from '../../scripts/editors/profile.mjs';
import { companions, stageCompanion } from '../../scripts/stage.mjs';
import { startRelay } from '../support/model-extension/relay';
import { scratchFolder, UserRepository, type Files } from '../support/repository';
import { say, ScriptedModel, type Script } from '../support/scripted-model';
import { THEMES, Workbench, type Theme } from './harness-workbench';

export interface EditorOptions {
  /** Committed to a new repository, which the editor opens. */
  files?: Files;
  /** A folder or .code-workspace file to open instead. */
  open?: string;
  /** User settings, by their full names. */
  settings?: Record<string, unknown>;
  script?: Script;
  /** In place of the one model that follows `script`. Empty means that the editor has none. */
  models?: ScriptedModel[];
  /** The sample repository and the demo model, as `npm start` gives them. */
  demo?: boolean;
  theme?: Theme;
  /** Opens in Restricted Mode. */
  untrusted?: boolean;
}

export type Editor = Awaited<ReturnType<typeof openEditor>>;

/** A clean code-server with the packaged VSIX installed, open in a browser. */
export async function openEditor(options: EditorOptions = {}) {
  const repository = await repositoryFor(options);
  const model =
    options.models?.[0] ?? new ScriptedModel(options.script ?? (() => say('This model is scripted.')));
  const profile = new Profile(scratchFolder(), {
    ...(options.demo || options.models ? {} : { 'deputy.model': model.id }),
    'window.autoDetectColorScheme': true,
    'workbench.preferredDarkColorTheme': 'Dark Modern',
    'workbench.preferredLightColorTheme': 'Light Modern',
    'security.workspace.trust.startupPrompt': 'never',
    // The editor's own language server would take a core, and fetch typings.
    'typescript.tsserver.useSyntaxServer': 'always',
    'typescript.disableAutomaticTypeAcquisition': true,
    // It would search every process of the machine for ports, again and again.
    'remote.autoForwardPorts': false,
    // There is no graphics card, so whatever moves is drawn by the cores that the test needs.
    'editor.cursorBlinking': 'solid',
    'editor.minimap.enabled': false,
    'terminal.integrated.gpuAcceleration': 'off',
    'extensions.webWorker': false,
    ...options.settings,
  });
  await stageCompanion(options.demo ? companions.demo : companions.test, join(profile.extensions, 'model'));
  await cp(inject('installed'), join(profile.extensions, basename(inject('installed'))), { recursive: true });

  const started: (() => unknown)[] = [];
  const close = async () => {
    while (started.length > 0) await started.pop()!();
  };
  try {
    const relay = await startRelay(options.models ?? [model]);
    started.push(relay.stop);
    const server = await startCodeServer(inject('codeServer'), profile, {
      askForTrust: options.untrusted,
      env: { ...process.env, PORT: undefined, DEPUTY_TEST_MODEL_RELAY: relay.url },
    });
    started.push(server.stop);
    const browser = await launchBrowser(inject('browser'));
    started.push(() => browser.close());
    const page = await browser.newPage({
      viewport: { width: 1280, height: 800 },
      reducedMotion: 'reduce',
      ...THEMES[options.theme ?? 'dark'].system,
    });
    page.setDefaultTimeout(45_000);
    await page.goto(addressOf(server.origin, repository.root));
    const workbench = new Workbench(page);
    await workbench.ready();
    return Object.assign(workbench, {
      repository,
      model,
      close,
      settingsFile: join(profile.userData, 'User', 'settings.json'),
    });
  } catch (error) {
    await close();
    throw error;
  }
}

async function repositoryFor({ open, demo, files }: EditorOptions) {
  if (open) return new UserRepository(open);
  return demo ? new UserRepository(await copySample(scratchFolder())) : UserRepository.create(files);
}
