import * as z from 'zod';
import type { StoredEntry } from '../../contract/conversation';
import { DeputyError, codeOf, messageOf, parseRequest } from '../../contract/errors';
import type { Peer, PeerHandle, PeerMessage, PeerWork, Receipt } from '../../contract/peer';
import { promptSchema } from '../../contract/task';
import { chooseModel } from '../../models/choose-model';
import type { Uses } from '../parts/parts';
import { requireAgent } from '../start/assign';
import { READ_ONLY } from '../start/rights';
import { dueDelivery } from '../state/due-delivery';
import { workStatus } from '../state/mailbox';
import { newId } from '../state/names';
import { samePlace } from '../state/record';
import type { StartBudget } from '../state/record';
import { requireStart } from '../state/start-budget';
import { until } from '../state/until';
import type { WaitOptions } from '../state/until';
import type { Scheduler } from './scheduler';

const CARRY_ON = 'Your progress note was received. Carry on, and give your result.';
const LABEL_CHARACTERS = 60;

const letterSchema = z.object({
  agent: z.string().min(1).max(500),
  text: promptSchema,
  from: z.string().min(1).max(500).optional(),
  /** Continues this work. Without it, a message answers the peer's open question or begins new work. */
  work: z.string().max(100).optional(),
});
export type Letter = z.infer<typeof letterSchema>;

const handleSchema = z.object({ peer: z.string(), work: z.string() });

function historyBefore(messages: PeerMessage[], due: PeerMessage): StoredEntry[] {
  return messages
    .filter((each) => each.kind !== 'message' || (each.task !== undefined && each !== due))
    .map(({ kind, text }) => ({ kind: kind === 'message' ? 'prompt' : 'text', text }));
}

/** Agents that last: each answers its mailbox in order, one read-only task a message. */
export class Peers {
  private readonly delivering = new Set<string>();
  private readonly budgets = new Map<string, StartBudget>();
  private serving = false;

  constructor(
    private readonly parts: Uses<'catalog' | 'chores' | 'ledger' | 'models' | 'place' | 'settings' | 'warn'>,
    private readonly scheduler: Scheduler,
  ) {
    parts.ledger.onDidApply((event) => {
      if (event.type !== 'task-finished' || !(this.serving || scheduler.has(event.id))) return;
      const peer = parts.ledger.find(event.id)?.peer;
      if (peer) queueMicrotask(() => this.deliver(peer.id));
    });
  }

  list(): Peer[] {
    const { ledger, place } = this.parts;
    const here = [...ledger.state.peers.values()].filter((peer) => samePlace(peer.place, place));
    return here.map(({ id, agent, messages }) => ({ id, agent, messages }));
  }

  /** The id of an agent's peer in this folder, whether or not it has been messaged. */
  async idOf(agent: string): Promise<string> {
    const { place, catalog } = this.parts;
    return `${place.checkout && `${place.checkout}:`}${place.prefix}${requireAgent(await catalog.current(), agent).id}`;
  }

  /** Takes up the messages that an earlier window left unread. */
  resume(): void {
    this.serving = true;
    for (const { id } of this.list()) this.deliver(id);
  }

  async send(letter: Letter, budget?: StartBudget): Promise<Receipt> {
    const { peer, messageId } = await this.post(letter, budget, true);
    return { peer, messageId };
  }

  async invoke(letter: Letter, budget?: StartBudget): Promise<PeerHandle> {
    await chooseModel(this.parts.models, { configured: this.parts.settings().model });
    const { peer, work } = await this.post(letter, budget, false);
    return { peer, work };
  }

  /** Resolves when the work is complete or needs another message, also if that came about earlier. */
  async wait(handle: PeerHandle, options?: WaitOptions): Promise<PeerWork> {
    const { peer, work } = parseRequest(handleSchema, handle, 'The handle');
    const { ledger } = this.parts;
    ledger.refresh();
    this.requireWork(peer, work);
    await until(ledger, () => workStatus(this.messages(peer), work) !== 'running', options);
    const messages = this.messages(peer);
    const replies = messages.filter((each) => each.work === work && each.kind !== 'message');
    return { peer, work, status: workStatus(messages, work), replies };
  }

  private messages(peer: string): PeerMessage[] {
    return this.parts.ledger.state.peers.get(peer)?.messages ?? [];
  }

  private requireWork(peer: string, work: string): void {
    if (this.messages(peer).some((each) => each.work === work)) return;
    throw new DeputyError(
      'unknown-task',
      `The peer "${peer}" has no work "${work}". Invoke it to get a handle.`,
    );
  }

  private async post(
    letter: Letter,
    budget: StartBudget | undefined,
    answers: boolean,
  ): Promise<Receipt & PeerHandle> {
    const { ledger, place, catalog } = this.parts;
    const { text, from = 'user', ...address } = parseRequest(letterSchema, letter, 'The message');
    const agent = requireAgent(await catalog.current(), address.agent).id;
    const peer = await this.idOf(agent);
    ledger.refresh();
    if (address.work !== undefined) this.requireWork(peer, address.work);
    if (budget) {
      const promised = [...this.budgets.values()].filter((each) => each.key === budget.key).length;
      requireStart(ledger, budget, this.parts.settings().limits.startsPerTurn, promised);
    }
    const messages = this.messages(peer);
    const asked = messages.findLast(
      (each) => each.kind === 'question' && workStatus(messages, each.work) === 'question',
    );
    const id = newId();
    const work = address.work ?? ((answers && asked?.work) || id);
    const message: PeerMessage = { id, work, kind: 'message', from, text, at: Date.now() };
    ledger.append([{ type: 'peer-messaged', peer, agent, place, message }]);
    if (budget) this.budgets.set(id, budget);
    await ledger.flush();
    this.deliver(peer);
    return { peer, work, messageId: id };
  }

  private deliver(id: string): void {
    const { parts } = this;
    const peer = this.list().find((each) => each.id === id);
    const due = dueDelivery(parts.ledger, id);
    if (!peer || !due || this.delivering.has(id) || this.scheduler.closed.aborted) return;
    this.delivering.add(id);
    parts.chores.add(
      this.startAnswer(peer, due).then(
        () => {
          this.delivering.delete(id);
          this.deliver(id);
        },
        (error: unknown) => {
          this.delivering.delete(id);
          // Another window took it, or this one is closing.
          if (codeOf(error) !== 'in-use')
            parts.warn(`The message stays in ${peer.agent}'s mailbox. ${messageOf(error)}`);
        },
      ),
    );
  }

  private async startAnswer({ id, agent, messages }: Peer, due: PeerMessage): Promise<void> {
    const opening = messages.find((each) => each.id === due.work) ?? due;
    const request = {
      agent,
      description: `Message: ${opening.text.trim().replace(/\s+/g, ' ').slice(0, LABEL_CHARACTERS)}`,
      prompt: due.kind === 'message' ? due.text : CARRY_ON,
    };
    await this.scheduler.start(request, {
      origin: 'peer',
      ceiling: READ_ONLY,
      budget: this.budgets.get(due.id),
      peer: { id, message: due.id, work: due.work },
      history: historyBefore(messages, due),
    });
    this.budgets.delete(due.id);
  }
}
