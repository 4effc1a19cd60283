import { messageOf } from '../../contract/errors';
import { count } from '../../contract/wording';
import { chooseModel } from '../../models/choose-model';
import { connectionOf } from '../../models/connected/connection';
import { tryConnection } from '../../models/connected/setup';
import { keyOf } from '../../models/model';
import { runnerIn } from '../../models/runners';
import type { Engine } from '../../tasks/engine';
import { Engines } from '../../tasks/engines';
import { describeSteps } from '../../tasks/parts/approvals';
import { Runners } from '../../workers/acp/runners';
import type { Answer, GlobalOptions } from '../answer';
import { terminalServices } from '../services';
import { forTerminal } from '../session';
import { ownSettingsFile } from '../settings-files';
import { indented, plain } from '../terminal/text';

/** `missing` keeps tasks from running. `advice` does not. */
interface Observation {
  topic: string;
  state: 'ok' | 'advice' | 'missing';
  text: string;
}

async function model(engine: Engine): Promise<Observation> {
  const topic = 'model';
  const listed = (await engine.models.list()).map(({ id }) => id);
  const others = listed.length > 0 ? `\nConnected: ${listed.join(', ')}` : '';
  try {
    const { model } = await chooseModel(engine.models, { configured: engine.settings().model });
    if (runnerIn(keyOf(model))) {
      await engine.models.runner?.(model.id);
      return {
        topic,
        state: 'ok',
        text: `Tasks go to the runner ${model.id}. Its sign-in is not tried here.${others}`,
      };
    }
    const connection = connectionOf('connection' in model && model.connection);
    if (connection) await tryConnection(connection);
    return { topic, state: 'ok', text: `${model.id} made a tool call, and read its result.${others}` };
  } catch (error) {
    const editors =
      "The editor's own models, such as Copilot's, and the keys in its secret storage cannot be used from here.";
    return { topic, state: 'missing', text: `${messageOf(forTerminal(error))}\n${editors}${others}` };
  }
}

async function runners(engine: Engine): Promise<Observation> {
  const found = new Runners(() => engine.settings(), engine.repository.root);
  const lines = await Promise.all(
    (await found.offered()).map(({ id }) =>
      found.require(id).then(
        ({ name, command }) => ({ ok: true, text: `${id}: ${name}, ${command}` }),
        (error: unknown) => ({ ok: false, text: `${id}: ${messageOf(error)}` }),
      ),
    ),
  );
  const none = `None was found. Deputy looks for ${found
    .all()
    .map(({ command }) => command)
    .join(', ')} on the PATH.`;
  const state = lines.every(({ ok }) => ok) ? 'ok' : 'advice';
  return { topic: 'runners', state, text: lines.map(({ text }) => text).join('\n') || none };
}

async function checks(engine: Engine): Promise<Observation> {
  const topic = 'checks';
  const { verify, fromWorkspace } = engine.settings();
  if (verify.commands.length === 0) {
    const proposed = (await engine.gate.proposals()).checks.map(({ command }) => command);
    const example = JSON.stringify(proposed.length > 0 ? proposed : ['COMMAND']);
    return {
      topic,
      state: 'advice',
      text: `None, so nothing can be verified. Put this in .vscode/settings.json:\n"deputy.verify.commands": ${example}`,
    };
  }
  const steps = describeSteps(verify.commands);
  if (!fromWorkspace.checks || engine.approvals.hasApprovedSteps('checks', verify.commands))
    return { topic, state: 'ok', text: steps };
  return {
    topic,
    state: 'advice',
    text: `${steps}\nThey come from the repository, and the first \`deputy verify\` on a terminal asks you to approve them.`,
  };
}

async function sandbox(engine: Engine): Promise<Observation> {
  const { active, reason = '' } = await engine.shell.sandbox();
  const state = active ? 'ok' : engine.settings().sandbox === 'required' ? 'missing' : 'advice';
  return { topic: 'sandbox', state, text: active ? 'Commands run in one.' : `There is none. ${reason}` };
}

async function agents(engine: Engine): Promise<Observation> {
  const all = (await engine.catalog.current()).agents;
  const broken = all.filter((agent) => agent.broken).map(({ source }) => `${source} cannot be read.`);
  const text = [count(all.length - broken.length, 'agent'), ...broken].join('\n');
  return { topic: 'agents', state: broken.length > 0 ? 'advice' : 'ok', text };
}

async function observe(options: GlobalOptions): Promise<Observation[]> {
  let engines: Engines | undefined;
  try {
    const { services, problems } = await terminalServices(options);
    const engine = await (engines = new Engines(services, { passive: true })).open();
    const settings = [
      `${ownSettingsFile()}, then your editor's. Approvals: ${engine.settings().approvals}`,
      ...problems,
    ];
    return [
      { topic: 'folder', state: 'ok', text: engine.folder },
      { topic: 'settings', state: problems.length > 0 ? 'advice' : 'ok', text: settings.join('\n') },
      ...(await Promise.all([model, runners, checks, sandbox, agents].map((look) => look(engine)))),
    ];
  } catch (error) {
    return [{ topic: 'folder', state: 'missing', text: messageOf(error) }];
  } finally {
    await engines?.dispose();
  }
}

export async function doctor(options: GlobalOptions): Promise<Answer> {
  const observations = await observe(options);
  return {
    json: observations,
    text: ({ green, yellow, red, bold }) =>
      observations
        .map(
          ({ topic, state, text }) =>
            `${bold(topic)}: ${{ ok: green, advice: yellow, missing: red }[state](state)}\n${indented(plain(text))}`,
        )
        .join('\n'),
    exit: observations.some(({ state }) => state === 'missing') ? 'bad' : 'good',
  };
}
