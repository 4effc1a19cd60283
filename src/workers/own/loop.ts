import { abortable } from '../../contract/abortable';
import { codeOf, messageOf } from '../../contract/errors';
import { ownTurn } from '../../contract/stagger';
import { ModelFailure } from '../../models/failures';
import { BYTES_PER_TOKEN } from '../../models/tokens';
import type { Assignment, ChildEnding, ChildHost, ChildOutcome, Report, Worker } from '../worker';
import { Conversation } from './conversation';
import { newInstructions, open } from './opening';
import { Pace } from './pace';
import { Repetition } from './repetition';
import { endingOf, ReportDesk } from './reports';
import { Requests } from './requests';
import { Responder } from './responder';
import { reportSpec } from './tools/report';
import type { ToolContext } from './tools/tool';
import { toolsFor } from './tools/toolset';

/** The role, the instructions, the background and the attachments may each fill this share of the context. */
const SHARE_OF_A_TEXT = 0.12;

const LAST_ROUND = 'This is your last round. Call report now: say what is done and what is left.';
const CIRCLING = 'It was stopped early, because it kept repeating the same call.';

/** Deputy's own loop: a model, and the tools in `tools/`. */
export const ownWorker: Worker = { work: runChild };

async function runChild(assignment: Assignment, host: ChildHost): Promise<ChildOutcome> {
  const child = new Child(assignment, host);
  const ending = await child.workUntilReport().then(endingOf, (error: unknown) => child.endingAfter(error));
  const { read, searched, ran, fetched } = child.context.did;
  const activity = { read: [...read], searched: [...searched], ran: [...ran], fetched: [...fetched] };
  return { ...ending, activity };
}

class Child {
  readonly context: ToolContext;
  private readonly conversation: Conversation;
  private readonly desk: ReportDesk;

  constructor(
    private readonly assignment: Assignment,
    private readonly host: ChildHost,
  ) {
    const did = { read: new Set<string>(), searched: new Set<string>(), ran: [], fetched: new Set<string>() };
    this.context = { assignment, host, did, touched: new Set() };
    this.conversation = new Conversation(assignment.history, (entries) =>
      host.onEvent({ kind: 'entries', entries }),
    );
    this.desk = new ReportDesk(assignment, (path) => host.workspace.readIfPresent(path));
  }

  async workUntilReport(): Promise<Report> {
    const { assignment, host, conversation, context, desk } = this;
    const { maxInputTokens } = await abortable(host.model(), host.signal);
    const room = Math.floor(maxInputTokens * BYTES_PER_TOKEN * SHARE_OF_A_TEXT);
    const rules = await abortable(open(conversation, context, room), host.signal);

    const tools = toolsFor(assignment, host);
    // A schema is made when it is first read, and together they would be one long turn.
    const specs = await Promise.all(
      [...tools.values()].map(async (tool) => {
        await ownTurn();
        return { name: tool.name, description: tool.description, inputSchema: tool.inputSchema };
      }),
    );
    const reportTool = await ownTurn().then(() => reportSpec(assignment));
    const repetition = new Repetition();
    const requests = new Requests(assignment, host, conversation, rules);
    const responder = new Responder(tools, context, conversation, desk, repetition);
    const pace = new Pace(assignment, host);

    for (;;) {
      this.takeUserMessages();
      const limit = repetition.circling ? CIRCLING : pace.limitReached();
      if (limit) {
        const cutShort = !desk.draft && assignment.maxRounds > 1 ? limit : undefined;
        if (cutShort) conversation.tellUser(cutShort);
        conversation.remind(LAST_ROUND);
        const last = await pace.round(() => requests.nextAnswer([reportTool], { toolRequired: true }));
        return responder.respondToLast(last, cutShort);
      }
      const warning = pace.warning();
      if (warning) conversation.remind(warning);
      const answer = await pace.round(() => requests.nextAnswer([...specs, reportTool]));
      const report = await responder.respondTo(answer, pace.rounds);
      if (report && !this.takeUserMessages()) return report;
      await this.addFolderInstructions(room / 4);
    }
  }

  endingAfter(error: unknown): ChildEnding {
    if (this.host.signal.aborted) return { kind: 'aborted' };
    if (this.desk.draft && error instanceof ModelFailure) {
      this.conversation.tellUser(`It could not mend its findings: ${error.message}`);
      return endingOf(this.desk.draft);
    }
    if (error instanceof ModelFailure)
      return { kind: 'failed', cause: error.cause, trouble: error.trouble, message: error.message };
    return {
      kind: 'failed',
      cause: codeOf(error) === 'no-model' ? 'no-model' : 'workspace',
      message: messageOf(error),
    };
  }

  /** Returns whether there was a message. A report from before it no longer stands. */
  private takeUserMessages(): boolean {
    const messages = this.host.takeMessages();
    for (const text of messages) {
      this.conversation.add({
        kind: 'prompt',
        text,
        sent: `The user adds to the task:\n${text}`,
        adds: true,
      });
      this.desk.draft = undefined;
    }
    return messages.length > 0;
  }

  private async addFolderInstructions(room: number): Promise<void> {
    const { conversation, context } = this;
    if (context.touched.size === 0) return;
    const instructions = await newInstructions(conversation, context, [...context.touched], room);
    context.touched.clear();
    const text = `Where you are working, these also apply.\n${instructions}`;
    if (instructions) conversation.add({ kind: 'reminder', text, lasting: true });
  }
}
