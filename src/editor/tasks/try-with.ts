import * as vscode from 'vscode';
import { LIMITS } from '../../contract/limits';
import type { Rival } from '../../contract/rivals';
import { keyOf } from '../../models/model';
import { choicesOf } from '../../models/runners';
import { costOfDraft } from '../../panel/rivals/actions';
import type { Engine } from '../../tasks/engine';
import { Steps } from '../steps';
import { costOf, pickEngine, plain } from '../ui';
import { askPrompt, askScope, requireSomeModel } from './delegate';
import type { Palette } from './palette';

/** One at a time, so that a model can be chosen twice. */
async function pickRivals(steps: Steps, engine: Engine): Promise<Rival[]> {
  const models = (await choicesOf(engine.models)).map((each) => ({
    label: plain(each.name),
    description: costOf(each),
    model: keyOf(each),
  }));
  const rivals: Rival[] = [];
  while (rivals.length < LIMITS.mostRivals) {
    const enough = { label: `$(check) Go on with ${rivals.length} attempts`, model: undefined };
    const items = rivals.length < LIMITS.fewestRivals ? models : [enough, ...models];
    const { model } = await steps.pick(items, `Who makes attempt ${rivals.length + 1}?`, 'Try With (3/3)');
    if (model === undefined) break;
    rivals.push({ model });
  }
  return rivals;
}

/** "Try With…": several attempts at one task. */
export function tryWithCommand(palette: Palette): () => Promise<void> {
  let unsent = '';
  return async () => {
    const engine = await pickEngine(palette.engines);
    if (!engine) return;
    await requireSomeModel(engine);
    const draft = await Steps.run('Try With (1/3)', async (steps) => {
      const prompt = (unsent = await askPrompt(steps, engine, unsent));
      const choice = await askScope(steps, engine, prompt, {
        command: 'Try With',
        activeFile: palette.desk.activeFile(engine),
      });
      return { prompt, ...choice, allowExternal: false, rivals: await pickRivals(steps, engine) };
    });
    if (!draft) return;
    const { text, items = [] } = await costOfDraft(engine, draft);
    const options = { modal: true, detail: items.join('\n') };
    if (!(await vscode.window.showInformationMessage(plain(text), options, 'Start'))) return;
    await palette.act(engine, { kind: 'compete', ...draft });
  };
}
