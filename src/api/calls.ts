import * as z from 'zod';
import { toAgent } from '../agents/registry';
import { asksForChange } from '../agents/routing/intent';
import { requirementsSchema } from '../contract/agent';
import type { DeputyApi } from '../contract/api';
import { DeputyError, parseRequest } from '../contract/errors';
import { promptSchema } from '../contract/task';
import { makePlan } from '../planning/planner';
import { investigate } from '../review/investigate';
import { runReview } from '../review/review';
import type { Engine } from '../tasks/engine';
import type { Engines } from '../tasks/engines';
import { mergeOptionsSchema } from '../tasks/merge/refusals';
import { toRanked } from '../tasks/merge/rivals';
import { requireAgent } from '../tasks/start/assign';
import { toTask } from '../tasks/state/record';
import { toVerdict } from '../verify/verdict';
import { findingCalls } from './findings';

const idSchema = z.string();
const idsSchema = z.tuple([idSchema], idSchema);
const inFolderSchema = z.object({ folder: z.string().optional() }).optional();
const waitSchema = z.object({ timeoutSeconds: z.number().nonnegative().optional() }).optional();
const verifySchema = z.object({ tests: z.boolean().optional() }).optional();
const routeSchema = z.object({
  prompt: promptSchema,
  from: z.string().optional(),
  requirements: requirementsSchema.optional(),
});
/** Merging anyway is a user's click. A program gives a reason. */
const mergeSchema = mergeOptionsSchema.omit({ anyway: true }).optional();

/** The folder whose merge is the latest. */
export async function lastToMerge(engines: Engines): Promise<Engine> {
  const mergedAt = (engine: Engine): number => engine.gate.lastMerge()?.at ?? 0;
  return (await engines.all()).sort((a, b) => mergedAt(b) - mergedAt(a))[0] ?? engines.open();
}

/** The calls of the extension's API. What they return is the caller's own copy. */
export function apiCalls(engines: Engines): Omit<DeputyApi, 'onDidChangeTask'> {
  const folderIn = (request: unknown): string | undefined =>
    parseRequest(inFolderSchema, request, 'The request')?.folder;
  const engineFor = (request: unknown): Promise<Engine> => engines.openOrFirst(folderIn(request));
  const holderOf = (id: unknown): Promise<Engine> => engines.forTask(parseRequest(idSchema, id, 'The task'));
  const holderOfAll = (ids: unknown): Promise<Engine> =>
    engines.forTasks(parseRequest(idsSchema, ids, 'The list of tasks'));

  return {
    delegate: async (request) => toTask(await (await engineFor(request)).runs.delegate(request)),
    wait: async (ids, options) =>
      (await engines.wait(ids, parseRequest(waitSchema, options, 'The options'))).map(toTask),
    list: async () => {
      const all = await engines.all();
      await Promise.all(all.map((engine) => engine.tasks.loadHistory()));
      const tasks = all.flatMap((engine) => engine.tasks.list());
      return tasks.sort((a, b) => a.createdAt - b.createdAt).map(toTask);
    },
    cancel: async (id) => toTask(await (await holderOf(id)).runs.cancel(id)),
    followUp: async (id, prompt, more) => toTask(await (await holderOf(id)).runs.followUp(id, prompt, more)),
    resume: async (id) => toTask(await (await holderOf(id)).runs.resume(id)),
    verify: async (ids, options) => {
      const bare = parseRequest(verifySchema, options, 'The options')?.tests === false;
      const { gate } = await holderOfAll(ids);
      const verification = await gate.verify(ids, { bare });
      return toVerdict(bare ? verification : await gate.informed(verification));
    },
    merge: async (ids, options) => {
      const wishes = parseRequest(mergeSchema, options, 'The options');
      return (await holderOfAll(ids)).gate.merge(ids, wishes);
    },
    undoMerge: async (options) => {
      const engine = await (folderIn(options) === undefined ? lastToMerge(engines) : engineFor(options));
      return engine.gate.undo();
    },
    compete: async (request, rivals) =>
      (await (await engineFor(request)).rivals.compete(request, rivals)).map(toTask),
    rank: async (ids) => (await (await holderOfAll(ids)).rivals.rank(ids)).map(toRanked),
    review: async (request) => runReview(await engineFor(request), request),
    ...findingCalls(engines),
    investigate: async (question, options) =>
      toTask(await investigate(await engineFor(options), { kind: 'question', question }, { origin: 'api' })),
    transcript: async (id) => (await holderOf(id)).tasks.transcript(id),
    discard: async (id) => (await holderOf(id)).gate.discard(id),
    restore: async (id) => toTask(await (await holderOf(id)).gate.restore(id)),
    cleanUp: async () => {
      const total: Awaited<ReturnType<DeputyApi['cleanUp']>> = { freed: 0, kept: [] };
      for (const engine of await engines.all()) {
        const { freed, kept } = await engine.upkeep.cleanUp();
        total.freed += freed;
        total.kept.push(...kept.filter(({ path }) => !total.kept.some((each) => each.path === path)));
      }
      return total;
    },
    agents: async (options) => {
      const all = folderIn(options) === undefined ? await engines.all() : [];
      const asked = all.length > 0 ? all : [await engineFor(options)];
      const agents = (await Promise.all(asked.map(({ catalog }) => catalog.current()))).flatMap(
        (registry) => registry.agents,
      );
      return [...new Map(agents.map((agent) => [`${agent.id} ${agent.source}`, agent])).values()].map(
        toAgent,
      );
    },
    route: async (request) => {
      const { prompt, from, requirements } = parseRequest(routeSchema, request, 'The request');
      const registry = await (await engineFor(request)).catalog.current();
      const { triggers, candidates } = registry.route({
        prompt,
        requirements,
        from: from === undefined ? registry.lead?.id : requireAgent(registry, from).id,
        editing: requirements ? (requirements.tools?.includes('write') ?? false) : asksForChange(prompt),
      });
      return { triggers, candidates };
    },
    plan: async (objective, options) => ({
      steps: (await makePlan(await engineFor(options), objective)).steps,
    }),
    peers: async (options) => structuredClone((await engineFor(options)).peers.list()),
    send: async (letter) => (await engineFor(letter)).peers.send(letter),
    invoke: async (letter) => (await engineFor(letter)).peers.invoke(letter),
    waitForPeer: async (handle, options) => {
      const { work } = parseRequest(z.object({ work: z.string() }), handle, 'The handle');
      const engine = (await engines.all()).find(({ peers }) =>
        peers.list().some(({ messages }) => messages.some((message) => message.work === work)),
      );
      if (!engine)
        throw new DeputyError('unknown-task', `No peer has work "${work}". Invoke one to get a handle.`);
      return structuredClone(
        await engine.peers.wait(handle, parseRequest(waitSchema, options, 'The options')),
      );
    },
  };
}
