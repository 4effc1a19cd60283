import type { StoredEntry } from '../../contract/conversation';
import { DeputyError, parseRequest } from '../../contract/errors';
import { ownTurn } from '../../contract/stagger';
import { taskRequestSchema } from '../../contract/task';
import type { TaskRequest } from '../../contract/task';
import { pin, unpin } from '../../git/core/refs';
import type { Snapshot } from '../../git/snapshots/snapshot';
import { chooseModel } from '../../models/choose-model';
import { keyOf } from '../../models/model';
import { runnerKey } from '../../models/runners';
import { Scope } from '../../scope/scope';
import type { Uses } from '../parts/parts';
import { requireFree, requireNotLanding } from '../state/claims';
import { dueDelivery } from '../state/due-delivery';
import { newId, newName } from '../state/names';
import { ORIGINS } from '../state/origins';
import { holdsScope, samePlace } from '../state/record';
import type { Grant, Origin, StartBudget, TaskRecord } from '../state/record';
import { requireDepth, requireRoom, requireStart } from '../state/start-budget';
import { assign } from './assign';
import type { FirstAgent } from './assign';
import { resolveAttachments } from './attachments';
import type { Briefing } from './briefing';
import { acceptanceEvents, inheritance, modelWishes, type Follows } from './inheritance';
import { grantFor, intersect, roundsFor, tightenedBy } from './rights';

export interface DelegateOptions {
  origin?: Origin;
  group?: string;
  budget?: StartBudget;
  /** The task reads this instead of the user's files. */
  snapshot?: Snapshot;
}

/** Where a task comes from, and what it brings along. */
export interface Provenance extends DelegateOptions {
  parent?: TaskRecord;
  contest?: string;
  /** The most that the task may be granted. */
  ceiling?: Grant;
  peer?: TaskRecord['peer'];
  follows?: Follows;
  history?: StoredEntry[];
  briefing?: Briefing;
}

export interface Admitted {
  task: TaskRecord;
  first: FirstAgent;
}

async function resolvePredecessors(parts: Uses<'ledger' | 'place'>, ids: string[]): Promise<string[]> {
  const tasks = await Promise.all(ids.map((id) => parts.ledger.resolve(id)));
  const foreign = tasks.find((task) => !samePlace(task.place, parts.place));
  if (foreign) {
    throw new DeputyError(
      'invalid-request',
      `${foreign.name} belongs to another folder, so nothing here can follow it.`,
    );
  }
  return [...new Set(tasks.map((task) => task.id))];
}

/** The refusals that depend on other tasks. Checked early to fail fast, and again as the task is written. */
function requireAcceptable(
  parts: Uses<'ledger' | 'settings'>,
  scope: Scope,
  after: string[],
  provenance: Provenance,
): void {
  const { ledger } = parts;
  const { limits } = parts.settings();
  const { follows, budget, parent, origin = 'api', peer, contest } = provenance;
  const previous = follows && ledger.get(follows.task.id);
  if (
    previous &&
    (previous.disposition !== follows.task.disposition || previous.result !== follows.task.result)
  ) {
    throw new DeputyError('in-use', `${previous.name} has changed meanwhile. Look at it, and try again.`);
  }
  if (previous) requireNotLanding(ledger, previous);
  if (peer && dueDelivery(ledger, peer.id)?.id !== peer.message) {
    throw new DeputyError('in-use', 'The peer is answering another message.');
  }
  const held = previous && holdsScope(previous) ? previous.scope : [];
  const claimed = scope.patterns.filter((pattern) => !held.includes(pattern));
  requireFree(ledger, held.length > 0 ? Scope.parse(claimed, scope.prefix) : scope, {
    id: previous?.id,
    after,
    contest,
  });
  if (parent && ORIGINS[origin].limitedInDepth) requireDepth(parent.depth + 1, limits.depth);
  if (budget && !peer) requireStart(ledger, budget, limits.startsPerTurn);
}

export function withRunnerAsModel({ runner, ...request }: TaskRequest): TaskRequest {
  if (runner === undefined) return request;
  if (request.model === undefined) return { ...request, model: runnerKey(runner) };
  throw new DeputyError(
    'invalid-request',
    'Name a model or a runner, not both. A runner uses its own model.',
  );
}

function parseScope(parts: Uses<'place' | 'settings'>, request: TaskRequest): Scope {
  const scope = Scope.parse(request.scope ?? [], parts.place.prefix);
  const readOnly = scope.patterns.length === 0 && !request.proposeScope;
  if (readOnly || parts.settings().codingPolicy === 'isolated') return scope;
  throw new DeputyError(
    'invalid-request',
    'deputy.codingPolicy is "direct", so edits are never delegated. Make the change yourself, or leave the scope out to ask for advice.',
  );
}

type Needs = Uses<
  | 'catalog'
  | 'ledger'
  | 'models'
  | 'place'
  | 'presence'
  | 'repository'
  | 'settings'
  | 'snapshots'
  | 'worktrees'
>;

interface Application {
  unnamed: Omit<TaskRecord, 'name'>;
  scope: Scope;
  first: FirstAgent;
}

async function examine(
  parts: Needs,
  input: unknown,
  provenance: Provenance,
  takeSnapshot: () => Promise<Snapshot>,
): Promise<Application> {
  const { ledger, repository, presence } = parts;
  const { follows, parent, ceiling, origin = 'api' } = provenance;
  const request = withRunnerAsModel(parseRequest(taskRequestSchema, input, 'The request'));
  const scope = parseScope(parts, request);
  const editing = scope.patterns.length > 0 || request.proposeScope === true;
  const after = await resolvePredecessors(parts, request.after ?? []);
  ledger.refresh();
  requireAcceptable(parts, scope, after, provenance);

  const [snapshot, registry] = await Promise.all([
    provenance.snapshot ?? takeSnapshot(),
    parts.catalog.current(),
    presence.announce(),
  ]);
  const first = assign(registry, request, editing);
  const { agent } = first;
  const { model, notice } = await chooseModel(
    parts.models,
    modelWishes(request, agent, follows?.task, parts.settings().model),
  );
  // A predecessor may yet create an attachment, and the task that this one continues may have removed one.
  const readable = after.length > 0 || follows ? undefined : snapshot;
  const inputs = await resolveAttachments(repository, request.inputs ?? [], readable);

  const id = newId();
  const createdAt = Date.now();
  const asked = tightenedBy(grantFor(request, editing), first.from);
  const { reason, requirements } = first;
  const validates = first.needsValidation && ORIGINS[origin].mayBeValidated;
  const inherited = follows && inheritance(follows);
  const unnamed: Omit<TaskRecord, 'name'> = {
    id,
    place: parts.place,
    window: presence.window,
    origin,
    request: { ...request, inputs },
    agent: agent.id,
    model: keyOf(model),
    scope: scope.patterns,
    after,
    grant: ceiling ? intersect(asked, ceiling) : asked,
    depth: (parent?.depth ?? 0) + 1,
    maxRounds: roundsFor(request, agent, editing),
    budget: provenance.budget,
    parent: parent?.id,
    group: provenance.group,
    contest: provenance.contest,
    peer: provenance.peer,
    createdAt,
    snapshot,
    lease: { owner: id, root: parts.worktrees.root() },
    progress: { status: 'queued' },
    delegations: [
      { from: parent?.agent ?? first.from?.id ?? 'user', to: agent.id, reason, requirements, at: createdAt },
    ],
    notices: [...first.notices, ...(notice ? [notice] : [])],
    disposition: 'open',
    behind: [],
    ...inherited,
    validation: validates ? { state: 'required' } : inherited?.validation,
  };
  return { unnamed, scope, first };
}

/** Checks requests, claims their scopes and records them, all on one snapshot. A refusal leaves none behind. */
export async function admit(parts: Needs, inputs: unknown[], provenance: Provenance): Promise<Admitted[]> {
  const { ledger, repository } = parts;
  requireRoom(ledger, inputs.length);
  let snapshot: Promise<Snapshot> | undefined;
  const applications = await Promise.all(
    inputs.map((input) => examine(parts, input, provenance, () => (snapshot ??= parts.snapshots.take()))),
  );
  const tasks = applications.map(({ unnamed }) => unnamed);
  const pins = tasks.flatMap(({ id, base, result, snapshot: { commit } }) => [
    [`tasks/${id}/base`, base ?? commit] as const,
    ...(result ? [[`tasks/${id}/result`, result.commit] as const] : []),
  ]);
  await pin(repository, Object.fromEntries(pins));
  await ownTurn();
  try {
    ledger.append((state) => {
      requireRoom(ledger, inputs.length);
      const names: string[] = [];
      return applications.flatMap(({ unnamed, scope }) => {
        requireAcceptable(parts, scope, unnamed.after, provenance);
        const name = newName((each) => state.names.has(each) || names.includes(each));
        names.push(name);
        return acceptanceEvents({ ...unnamed, name }, provenance.follows);
      });
    });
  } catch (error) {
    const folders = tasks.map(({ id }) => `tasks/${id}`);
    await unpin(repository, folders).catch(() => undefined);
    throw error;
  }
  return applications.map(({ unnamed, first }) => ({ task: ledger.get(unnamed.id), first }));
}
