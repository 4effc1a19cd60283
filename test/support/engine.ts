import { expect, onTestFinished } from 'vitest';
import { defaultSettings } from '../../src/contract/settings';
import type { Settings } from '../../src/contract/settings';
import type { TaskRequest } from '../../src/contract/task';
import type { Model } from '../../src/models/model';
import type { Timing } from '../../src/models/traffic';
import type { Engine } from '../../src/tasks/engine';
import { Engines } from '../../src/tasks/engines';
import type { Answer } from '../../src/tasks/parts/questions';
import { toTask } from '../../src/tasks/state/record';
import type { ExternalTool } from '../../src/workers/worker';
import { UserRepository, scratchFolder } from './repository';
import type { Files } from './repository';
import { ScriptedModel, call, report } from './scripted-model';
import type { Script, Step } from './scripted-model';

type Values = NonNullable<Parameters<typeof defaultSettings>[0]>;

export interface WindowOptions {
  files?: Files;
  repository?: UserRepository;
  /** Below the repository's root. */
  folder?: string;
  settings?: Values;
  fromWorkspace?: Partial<Settings['fromWorkspace']>;
  script?: Script;
  models?: Model[];
  editorTools?: ExternalTool[];
  timing?: Partial<Timing>;
  userDir?: string;
}

export const write = (path: string, content: string) => call('write_file', { path, content });
export const run = (command: string, timeoutSeconds?: number) =>
  call('run_command', { command, timeoutSeconds });

/** The engine of one editor window, on real git. Only the model is scripted. */
export async function openWindow(options: WindowOptions = {}) {
  const repository = options.repository ?? UserRepository.create(options.files);
  const jobs = new Map<string, Script>();
  const model = new ScriptedModel((turn) => {
    const job = /\[job \d+\]/.exec(turn.latestPrompt)?.[0] ?? '';
    return (jobs.get(job) ?? options.script ?? (() => report('Done.')))(turn);
  });
  const editor = {
    values: { approvals: 'run', sandbox: 'off', ...options.settings } as Values,
    models: options.models ?? [model],
    unsaved: [] as string[],
    open: [] as string[],
    trusted: true,
  };
  const logged: string[] = [];
  const notices: string[] = [];
  const userDir = options.userDir ?? scratchFolder();
  const engines = new Engines({
    folders: () => [repository.path(options.folder ?? '')],
    trusted: () => editor.trusted,
    settings: () => {
      const settings = defaultSettings(editor.values);
      return { ...settings, fromWorkspace: { ...settings.fromWorkspace, ...options.fromWorkspace } };
    },
    models: { list: async () => editor.models },
    editorTools: () => options.editorTools ?? [],
    unsavedFiles: () => editor.unsaved,
    openPaths: () => editor.open,
    userDir,
    timing: { retryMs: 1, backoffMs: 1, lockoutMs: 1, ...options.timing },
    log: (message) => logged.push(message),
  });
  engines.onDidOpen((each) => each.onDidNotify(({ text }) => notices.push(text)));
  onTestFinished(async () => {
    await engines.dispose();
    expect(model.violations).toEqual([]);
  });
  const engine: Engine = await engines.open();

  /** A prompt whose child plays these rounds, and then reports success. */
  function job(...rounds: (Step | Step[] | Script)[]) {
    const prompt = `[job ${jobs.size}]`;
    jobs.set(prompt, (turn) => {
      const round = rounds[turn.round] ?? report('Done.');
      return typeof round === 'function' ? round(turn) : round;
    });
    return prompt;
  }

  const start = (request: Partial<TaskRequest>, ...rounds: (Step | Step[] | Script)[]) =>
    engine.runs.delegate({
      description: 'A task',
      ...request,
      prompt: `${request.prompt ?? ''} ${job(...rounds)}`,
    });

  const ended = async ({ id }: { id: string }) => toTask((await engine.tasks.wait([id]))[0]!);

  return {
    repository,
    engines,
    engine,
    model,
    editor,
    logged,
    notices,
    userDir,
    job,
    start,
    ended,
    now: ({ id }: { id: string }) => toTask(engine.tasks.find(id)!),
    finish: async (...given: Parameters<typeof start>) => ended(await start(...given)),

    /** A finished task that wrote these files, with just them as its scope. */
    async edit(files: Record<string, string>, request: Partial<TaskRequest> = {}) {
      const writes = Object.entries(files).map(([path, content]) => write(path, content));
      return ended(await start({ scope: Object.keys(files), ...request }, writes));
    },

    /** What the tools answered, in order. */
    async results({ id }: { id: string }) {
      return (await engine.tasks.transcript(id)).flatMap((entry) =>
        entry.kind === 'tool-result' ? entry.text : [],
      );
    },

    configure(values: Values) {
      editor.values = { ...editor.values, ...values };
      engines.settingsChanged();
    },

    /** Waits for the next card, answers it and returns it. */
    async answer(answer: Answer) {
      await expect.poll(() => engine.questions.pending().length).toBeGreaterThan(0);
      const question = engine.questions.pending()[0]!;
      engine.questions.answer(question.id, answer);
      return question;
    },

    async land(...tasks: { id: string }[]) {
      return engine.gate.verifyAndMerge(tasks.map(({ id }) => id));
    },

    async reload() {
      await engines.dispose();
      return openWindow({ ...options, repository, userDir, settings: editor.values });
    },
  };
}

export type TestWindow = Awaited<ReturnType<typeof openWindow>>;

export const checks = (...commands: string[]) => ({ verify: { commands } });

/** A round that the test lets through when it chooses. */
export function gate(then: Step | Step[] = report('Done.')) {
  let open = () => {};
  let arrive = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const round: Script = async () => (arrive(), await opened, then);
  return { round, reached, open };
}

export const read = (path: string) => call('read_file', { path });
