import { codeOf, messageOf } from '../contract/errors';
import { named } from '../models/choose-model';
import { keyOf } from '../models/model';
import type { Model } from '../models/model';
import { choicesOf, runnerIn } from '../models/runners';
import type { Engine } from '../tasks/engine';
import { describeSteps } from '../tasks/parts/approvals';
import type { Proposals } from '../verify/proposals';
import { inWindow, offer, primary } from './offers';
import type { Note, SetupView } from './protocol/overview';

export const NO_CHECKS = 'No checks are set';

/** Why the panel has nothing to show. */
export function obstacleFor(
  error: unknown,
  { trusted, folders }: { trusted: boolean; folders: number },
): Note {
  const note = (text: string, detail: string, ...offers: NonNullable<Note['offers']>): Note => ({
    tone: 'warning',
    text,
    detail,
    offers,
  });
  if (!trusted) {
    const detail = 'Agents read its files and run its commands, so nothing runs until you trust it.';
    return note(
      'This workspace is not trusted',
      detail,
      primary('Manage Workspace Trust', inWindow('manageTrust')),
    );
  }
  if (folders === 0) {
    return note(
      'No folder is open',
      'Deputy works in a git repository.',
      primary('Open Folder', inWindow('openFolder')),
    );
  }
  const retry = offer('Try Again', { kind: 'retry' });
  if (codeOf(error) === 'no-repository' && messageOf(error).includes('git init')) {
    const detail = 'Deputy needs git to give each agent its own copy of your files.';
    return note(
      'This folder is not in a git repository',
      detail,
      primary('Initialize Repository', inWindow('initRepository')),
      retry,
    );
  }
  return note(
    'Deputy cannot open this folder',
    messageOf(error),
    retry,
    offer('Show Log', inWindow('showLog')),
  );
}

/** What the project's manifests suggest, without what the user has already set. */
export async function wantedCommands(engine: Engine): Promise<Proposals> {
  const { checks, setup } = await engine.gate.proposals();
  return { checks, setup: engine.settings().worktree.setup.length > 0 ? [] : setup };
}

async function missingChecks(engine: Engine): Promise<Note> {
  const { checks, setup } = await wantedCommands(engine);
  const note = { tone: 'warning', text: NO_CHECKS } as const;
  if (checks.length === 0) {
    const detail = 'Name the commands that a change must pass, such as your tests.';
    return { ...note, detail, offers: [offer('Set Checks', inWindow('checkSettings'))] };
  }
  return {
    ...note,
    detail: "A change merges only after passing them. The project's manifests suggest:",
    items: [
      ...setup.map((step) => `${describeSteps([step])} (set-up)`),
      ...checks.map((step) => describeSteps([step])),
    ],
    offers: [
      primary('Use These', { kind: 'adoptChecks' }, { hint: "Saves them in this folder's settings" }),
      offer('Set Others', inWindow('checkSettings')),
    ],
  };
}

const isRunner = (choice: Model): boolean => runnerIn(keyOf(choice)) !== undefined;

function missingModel(models: Model[], configured: string): Note | undefined {
  const offers = [primary('Connect a Model', inWindow('connectModel'))];
  if (models.length === 0) {
    const detail =
      'Use a key of Anthropic, OpenAI, Google or another provider, or a local server such as Ollama. Or sign in to GitHub Copilot.';
    return { tone: 'warning', text: 'No language model is available', detail, offers };
  }
  if (!configured && models.every(isRunner)) {
    const detail = `Tasks can go to ${models.map(({ name }) => name).join(' or ')}, with the sign-in that it has.`;
    const choose = [
      primary('Choose a Runner', inWindow('changeModel')),
      offer('Connect a Model', inWindow('connectModel')),
    ];
    return { tone: 'warning', text: 'No model or runner is chosen', detail, offers: choose };
  }
  if (!configured || named(models, configured)) return undefined;
  return {
    tone: 'warning',
    text: `The model ${configured} is not available`,
    offers: [primary('Change Model', inWindow('changeModel'))],
  };
}

function firstSteps(engine: Engine, model: Note, checks: Note | undefined): Note[] {
  const items = engine.settings().verify.commands.map(({ command }) => command);
  const checked: Note[] = items.length > 0 ? [{ tone: 'good', text: 'Your checks are set', items }] : [];
  const ready = model.tone === 'good';
  const starts = [
    offer('Review Changes', inWindow('reviewChanges')),
    offer('Investigate', inWindow('investigate')),
  ];
  const task: Note = {
    tone: 'idle',
    text: 'Delegate a first task',
    detail: ready ? 'Describe it in the box above, or start from your code.' : 'Once there is a model.',
    offers: ready ? starts : [],
  };
  return [model, ...(checks ? [checks] : checked), task];
}

export async function setupOf(engine: Engine): Promise<SetupView> {
  const { model, codingPolicy, verify } = engine.settings();
  const editsAllowed = codingPolicy === 'isolated';
  const [registry, models, sandbox, checks] = await Promise.all([
    engine.catalog.current(),
    choicesOf(engine.models),
    engine.shell.sandbox(),
    editsAllowed && verify.commands.length === 0 ? missingChecks(engine) : undefined,
  ]);
  const noModel = missingModel(models, model);
  const plain = models.filter((each) => !isRunner(each));
  const chosen = model
    ? (named(plain, model) ?? named(models, model))
    : plain.length === 1
      ? plain[0]
      : undefined;
  const nameOf = (each: Model): string =>
    models.some((other) => other !== each && other.name === each.name) ? keyOf(each) : each.name;
  const name = chosen && nameOf(chosen);
  const hasModel: Note = { tone: 'good', text: name ? `Your model is ${name}` : 'Models are available' };
  return {
    agents: registry.agents
      .filter((agent) => !agent.broken)
      .map(({ id, description }) => ({ id, description: description.slice(0, 300) })),
    models: models.map((each) => ({ id: keyOf(each), name: nameOf(each) })),
    model: chosen && keyOf(chosen),
    editsAllowed,
    sandbox,
    notes: [noModel, checks].flatMap((note) => note ?? []),
    firstSteps: firstSteps(engine, noModel ?? hasModel, checks),
  };
}
