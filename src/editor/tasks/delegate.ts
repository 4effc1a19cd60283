import * as vscode from 'vscode';
import type { Task } from '../../contract/task';
import { label } from '../../contract/wording';
import { chooseModel } from '../../models/choose-model';
import { choicesOf } from '../../models/runners';
import { delegateDraft, previewDraft } from '../../panel/actions/compose';
import { typedScope } from '../../scope/typed';
import type { Engine } from '../../tasks/engine';
import { toTask } from '../../tasks/state/record';
import { pathOf, urisAmong } from '../resources';
import { refuse, Steps } from '../steps';
import { pickEngine, plain, readyToDelegate } from '../ui';
import type { Palette } from './palette';
import { pickScope } from './pick-scope';
import type { ScopeChoice } from './pick-scope';

const STARTED_NOTE_MS = 5_000;

/** The best agent comes first, with the reason. Choosing it leaves the task routed. */
async function pickAgent(
  steps: Steps,
  engine: Engine,
  prompt: string,
  choice: ScopeChoice,
): Promise<{ agent?: string }> {
  const [best, { agents }] = await Promise.all([
    previewDraft(engine, { prompt, ...choice }),
    engine.catalog.current(),
  ]);
  const edits = choice.scope !== '' || choice.proposeScope;
  const others = agents
    .filter(({ id, broken, tools }) => id !== best.agent && !broken && (!edits || tools.includes('write')))
    .map(({ id, description }) => ({ agent: id, label: plain(id), description: plain(label(description)) }));
  const first = {
    agent: undefined,
    label: plain(best.agent ?? ''),
    description: 'Suggested',
    detail: plain(best.why),
  };
  return steps.pick([first, ...others], '', 'Delegate Task: which agent? (3/3)');
}

export async function requireSomeModel({ models }: Engine): Promise<void> {
  if ((await models.list()).length === 0 && (await choicesOf(models)).length === 0)
    await chooseModel(models, {});
}

export function askPrompt(steps: Steps, engine: Engine, value: string): Promise<string> {
  // Listing the files while the user types makes the next step instant.
  engine.estimates.files().catch(() => undefined);
  return steps.text({
    prompt: 'What should the agent do? It knows only this and your files.',
    value,
    read: (typed) => typed || refuse('Say what the agent should do.'),
  });
}

export async function askScope(
  steps: Steps,
  engine: Engine,
  prompt: string,
  { command, clicked, activeFile }: { command: string; clicked?: string; activeFile?: string },
): Promise<ScopeChoice> {
  const proposed = await previewDraft(engine, { prompt, scope: clicked, after: [] }, activeFile);
  const pointsNowhere = !clicked && proposed.scope === '**';
  return pickScope(steps, engine, prompt, { command, proposed: pointsNowhere ? undefined : proposed });
}

/** "Delegate Task". From a menu, the chosen files are the scope that it proposes. */
export function delegateCommand({
  engines,
  desk,
  panel,
}: Palette): (...args: unknown[]) => Promise<Task | undefined> {
  // Backing out, or a refusal, does not cost the user what they typed.
  let unsent = '';
  return async (...args) => {
    const uris = urisAmong(args);
    const engine = await pickEngine(engines, uris[0]);
    if (!engine) return undefined;
    await requireSomeModel(engine);
    const clicked = typedScope(uris.map((uri) => pathOf(engine, uri) || '**')) || undefined;
    const draft = await Steps.run('Delegate Task (1/3)', async (steps) => {
      const prompt = (unsent = await askPrompt(
        steps,
        engine,
        typeof args[0] === 'string' ? args[0] : unsent,
      ));
      const choice = await askScope(steps, engine, prompt, {
        command: 'Delegate Task',
        clicked,
        activeFile: desk.activeFile(engine),
      });
      const { agent } = await pickAgent(steps, engine, prompt, choice);
      return { prompt, ...choice, agent, allowExternal: false };
    });
    if (!draft || !(await readyToDelegate(engine))) return undefined;

    const task = await delegateDraft(engine, draft);
    unsent = '';
    vscode.window.setStatusBarMessage(`Delegated as ${task.name}`, STARTED_NOTE_MS);
    await panel.show(engine.folder, { kind: 'list' }, { preserveFocus: true });
    return toTask(task);
  };
}
